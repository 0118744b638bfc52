package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/gke"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/target"
)

// gkeRefusesEveryoneSince is the release that Google's bulletin GCP-2024-003 names.
const gkeRefusesEveryoneSince release.Minor = 28

var _ = analysis.Register(analysis.Rule{
	ID: "cluster-admin-for-everyone", Severity: diag.Warning,
	Requires: &analysis.Requirement{Note: ", on GKE 1.28 or later", Holds: func(t *target.Sync) bool {
		cluster := gke.Cluster{ControlPlane: t.Version, Features: t.Settings.GKEFeatures}
		return cluster.IsGKE() && t.Version.Minor >= gkeRefusesEveryoneSince
	}},
	Doc: `GKE would refuse a new binding of cluster-admin to everyone.

That is the user system:anonymous, or the groups system:unauthenticated and
system:authenticated. On GKE the last one holds anyone with a Google account. Bind
the role to the users or groups who need it.`,
	Example: example.Example{Args: "--kubernetes-version 1.34.3-gke.1000000", Diff: `
 apiVersion: rbac.authorization.k8s.io/v1
 kind: ClusterRoleBinding
 metadata: {name: admins}
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
 subjects:
-- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
+- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: admins@example.com}`},
	Check: checkClusterAdminForEveryone,
})

func checkClusterAdminForEveryone(p *analysis.Pass) {
	everyone := []string{"User system:anonymous", "Group system:unauthenticated", "Group system:authenticated"}
	for _, binding := range p.OfKind(known.ClusterRoleBinding) {
		if !p.Sends(binding) || binding.Get("roleRef", "name").Str() != "cluster-admin" {
			continue
		}
		for i, subject := range binding.Get("subjects").Items() {
			if name := subject.Get("name").Str(); slices.Contains(everyone, subject.Get("kind").Str()+" "+name) {
				p.Report(binding, diag.Finding{
					Path:    diag.At("subjects").Index(i).Key("name"),
					Message: fmt.Sprintf("GKE refuses a new binding of cluster-admin to %s", name),
					Help:    "bind it to the users or groups who need it",
				})
			}
		}
	}
}
