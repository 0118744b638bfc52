package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unbound-reconciler", Code: "KNV2013", Aliases: diag.Codes("KNV2009"), Severity: diag.Warning, Requires: analysis.LikelySourceRules,
	Doc: `A source declares a RepoSync, and binds no role to its reconciler.

Until someone does, the reconciler may touch nothing that its source declares,
and every sync fails as forbidden. Add a RoleBinding in the RepoSync's namespace
for the reconciler's ServiceAccount in config-management-system.`,
	Example: example.Example{Diff: `
 apiVersion: configsync.gke.io/v1beta1
 kind: RepoSync
 metadata:
   name: repo-sync
   namespace: shop
 spec:
   git:
     repo: https://git.example.com/shop
     auth: none
+---
+apiVersion: rbac.authorization.k8s.io/v1
+kind: RoleBinding
+metadata:
+  name: sync
+  namespace: shop
+roleRef: {kind: ClusterRole, name: edit}
+subjects:
+- kind: ServiceAccount
+  name: ns-reconciler-shop
+  namespace: config-management-system`},
	Check: checkUnboundReconciler,
})

// grant is a subject of a binding, in the binding's namespace or, for "", in all.
type grant struct{ namespace, user string }

func checkUnboundReconciler(p *analysis.Pass) {
	if len(p.OfKind(known.RepoSync)) == 0 || p.MayHaveMissed(known.RoleBinding.Kind) {
		return
	}
	granted := grantsIn(p)
	for _, sync := range p.SyncCopies() {
		reconciler, unbound := known.Reconciler(sync.ID()), sync.On
		for _, user := range []string{
			"system:serviceaccount:" + known.ControllerNamespace + ":" + reconciler,
			"system:serviceaccounts:" + known.ControllerNamespace, "system:serviceaccounts",
		} {
			unbound = unbound.Without(granted[grant{sync.Namespace, user}]).Without(granted[grant{"", user}])
		}
		if sync.Is(known.RepoSync) && unbound != "" && sync.Namespace != "" && sync.Namespace != known.ControllerNamespace && sync.ID() != p.Sync() {
			p.ReportCopy(sync, diag.Diagnostic{
				Path: diag.AtName, On: unbound,
				Message: fmt.Sprintf("nothing here binds a role to %s, the reconciler of %s, so it could apply nothing", reconciler, sync.ID()),
				Help:    fmt.Sprintf("add a RoleBinding in %s for the ServiceAccount %s of namespace %s", sync.Namespace, reconciler, known.ControllerNamespace),
			})
		}
	}
}

// grantsIn returns the clusters where each subject is bound, by the package or on the cluster.
func grantsIn(p *analysis.Pass) map[grant]clusterset.Set {
	granted, subjects := map[grant]clusterset.Set{}, map[*manifest.Object][]tree.Node{}
	note := func(binding *manifest.Object, namespace string, on clusterset.Set) {
		if _, read := subjects[binding]; !read {
			subjects[binding] = binding.Tree().Get("subjects").Items()
		}
		for _, subject := range subjects[binding] {
			key := grant{namespace, subject.Get("name").Str()}
			if subject.Get("kind").Str() == "ServiceAccount" {
				key.user = "system:serviceaccount:" + cmp.Or(subject.Get("namespace").Str(), namespace) + ":" + key.user
			}
			granted[key] = granted[key].Or(on)
		}
	}
	for _, c := range p.Copies {
		if c.Is(known.RoleBinding) || c.Is(known.ClusterRoleBinding) {
			note(c.Object.Object, c.Namespace, c.On)
		}
	}
	for _, live := range slices.Concat(p.Live.OfKind(known.RoleBinding), p.Live.OfKind(known.ClusterRoleBinding)) {
		note(live, live.Namespace, p.Everywhere)
	}
	return granted
}
