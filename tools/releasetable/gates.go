package main

import (
	"fmt"
	"maps"

	"github.com/knvet/knvet/internal/kube/release"
)

// gatedFields names the gates of the fields that have no +featureGate tag in k8s.io/api, or a wrong one.
// It is not generated, but follows what the strategies drop.
var gatedFields = map[string][]string{
	"apiextensions.v1.CustomResourceDefinitionVersion.selectableFields": {"CustomResourceFieldSelectors"},
	"apiextensions.v1.JSONSchemaProps.x-kubernetes-validations":         {"CustomResourceValidationExpressions"},
	"apiextensions.v1.ValidationRule.optionalOldSelf":                   {"CRDValidationRatcheting"},
	"apps.v1.StatefulSetSpec.ordinals":                                  {"StatefulSetStartOrdinal"},
	"apps.v1.StatefulSetSpec.persistentVolumeClaimRetentionPolicy":      {"StatefulSetAutoDeletePVC"},
	"autoscaling.v2.MetricSpec.containerResource":                       {"HPAContainerMetrics"},
	"autoscaling.v2beta1.MetricSpec.containerResource":                  {"HPAContainerMetrics"},
	"autoscaling.v2beta2.MetricSpec.containerResource":                  {"HPAContainerMetrics"},
	"batch.v1.CronJobSpec.timeZone":                                     {"CronJobTimeZone"},
	"batch.v1.JobSpec.backoffLimitPerIndex":                             {"JobBackoffLimitPerIndex"},
	"batch.v1.JobSpec.managedBy":                                        {"JobManagedBy"},
	"batch.v1.JobSpec.maxFailedIndexes":                                 {"JobBackoffLimitPerIndex"},
	"batch.v1.JobSpec.podFailurePolicy":                                 {"JobPodFailurePolicy"},
	"batch.v1.JobSpec.podReplacementPolicy":                             {"JobPodReplacementPolicy"},
	"batch.v1.JobSpec.successPolicy":                                    {"JobSuccessPolicy"},
	"batch.v1beta1.CronJobSpec.timeZone":                                {"CronJobTimeZone"},
	"core.v1.Lifecycle.stopSignal":                                      {"ContainerStopSignals"},
	"core.v1.PodAffinityTerm.matchLabelKeys":                            {"MatchLabelKeysInPodAffinity"},
	"core.v1.PodAffinityTerm.mismatchLabelKeys":                         {"MatchLabelKeysInPodAffinity"},
	"core.v1.PodSpec.hostUsers":                                         {"UserNamespacesStatelessPodsSupport", "UserNamespacesSupport"},
	"core.v1.Probe.terminationGracePeriodSeconds":                       {"ProbeTerminationGracePeriod"},
	"core.v1.SecurityContext.procMount":                                 {"ProcMountType"},
	"core.v1.TopologySpreadConstraint.matchLabelKeys":                   {"MatchLabelKeysInPodTopologySpread"},
	"core.v1.TopologySpreadConstraint.minDomains":                       {"MinDomainsInPodTopologySpread"},
	"core.v1.TopologySpreadConstraint.nodeAffinityPolicy":               {"NodeInclusionPolicyInPodTopologySpread"},
	"core.v1.TopologySpreadConstraint.nodeTaintsPolicy":                 {"NodeInclusionPolicyInPodTopologySpread"},
	"core.v1.Volume.image":                                              {"ImageVolume"},
	"core.v1.VolumeProjection.podCertificate":                           {"PodCertificateRequest"},
	"discovery.v1.EndpointHints.forNodes":                               {"PreferSameTrafficDistribution"},
	"policy.v1.PodDisruptionBudgetSpec.unhealthyPodEvictionPolicy":      {"PDBUnhealthyPodEvictionPolicy"},
	"policy.v1beta1.PodSecurityPolicySpec.allowedProcMountTypes":        {"ProcMountType"},
}

// turnedOff holds the gates that a release began with, and one of its patches turned off.
var turnedOff = map[release.Minor]string{27: "SELinuxMountReadWriteOncePod", 35: "MaxUnavailableStatefulSet"}

// gateMap knows which gates each field needs.
type gateMap struct {
	fields map[string][]string
}

// newGateMap joins the tags of all releases, since a field may have got its tag late.
func newGateMap(sources []*source) (*gateMap, error) {
	g, known := &gateMap{fields: map[string][]string{}}, map[string]bool{}
	for _, s := range sources {
		maps.Copy(g.fields, s.tags)
		maps.Copy(known, s.gates)
	}
	for field, gates := range gatedFields {
		for _, gate := range gates {
			if _, found := known[gate]; !found {
				return nil, fmt.Errorf("no release has the gate %s, given for %s", gate, field)
			}
		}
		g.fields[field] = gates
	}
	return g, nil
}

// off returns the gate that makes a release drop the field, if there is one.
// A gate that the release lacks was removed after its feature became stable.
func (g *gateMap) off(s *source, field string) string {
	gates, tagged := s.tags[field]
	if _, corrected := gatedFields[field]; corrected || !tagged {
		gates = g.fields[field]
	}
	for _, gate := range gates {
		if on, exists := s.gates[gate]; exists && !on || turnedOff[s.minor] == gate {
			return gate
		}
	}
	return ""
}
