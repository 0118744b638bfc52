package known

import (
	"slices"
	"strings"
)

// IsAggregated reports whether a group is well known to be served by an API server of its own.
// Such a group has no CRDs, and its own rules for names.
func IsAggregated(group string) bool {
	if product, ofOpenShift := strings.CutSuffix(group, ".openshift.io"); ofOpenShift {
		return slices.Contains([]string{"apps", "authorization", "build", "image", "oauth", "project", "quota", "route", "security", "template", "user"}, product)
	}
	return strings.HasSuffix(group, ".gardener.cloud") || strings.HasSuffix(group, "metrics.k8s.io") || slices.Contains([]string{
		"aggregated.clusterpedia.io", "apps.cozystack.io", "cluster.karmada.io", "clusterview.open-cluster-management.io",
		"controlplane.antrea.io", "data.packaging.carvel.dev", "management.loft.sh", "packages.operators.coreos.com", "porch.kpt.dev",
		"projectcalico.org", "servicecatalog.k8s.io", "spdx.softwarecomposition.kubescape.io",
	}, group)
}
