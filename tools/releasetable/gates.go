package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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
	g, known := &gateMap{fields: map[string][]string{}}, map[string]gate{}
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

// of returns the gates that a field needs in a release: those that are off, and those that can be turned off.
// A gate that the release lacks was removed after its feature became stable.
func (g *gateMap) of(s *source, field string) (off, on []string) {
	gates, tagged := s.tags[field]
	if _, corrected := gatedFields[field]; corrected || !tagged {
		gates = g.fields[field]
	}
	for _, name := range gates {
		switch gate, exists := s.gates[name]; {
		case exists && !gate.on:
			off = append(off, name)
		case exists && !gate.locked:
			on = append(on, name)
		}
	}
	return off, on
}

// gatesTable lists every gate, with the releases in which it can be set.
func gatesTable(sources []*source) string {
	type history struct{ off, on, alpha, beta release.Set }
	histories := map[string]history{}
	for _, s := range sources {
		for _, name := range s.libraryGates {
			h := histories[name]
			histories[name] = h
		}
		for name, gate := range s.gates {
			h := histories[name]
			for set, holds := range map[*release.Set]bool{&h.off: !gate.on, &h.on: gate.on, &h.alpha: gate.alpha, &h.beta: gate.beta} {
				if holds && !gate.locked {
					*set = set.With(s.minor)
				}
			}
			histories[name] = h
		}
	}
	var table strings.Builder
	for _, name := range slices.Sorted(maps.Keys(histories)) {
		h := histories[name]
		table.WriteString(name + word("off", h.off.String()) + word("on", h.on.String()) + word("alpha", h.alpha.String()) + word("beta", h.beta.String()) + "\n")
	}
	return table.String()
}

// word is a key with its value in a line of a table, or nothing if there is no value.
func word(key, value string) string {
	if value == "" {
		return ""
	}
	return " " + key + "=" + value
}
