package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/rbac"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unbound-reconciler", Code: "KNV2013", Aliases: diag.Codes("KNV2009"), Severity: diag.Warning,
	Requires: analysis.LikelyConfigSync,
	Doc: `A source declares a RepoSync, and nothing binds a role to its reconciler.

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

func checkUnboundReconciler(p *analysis.Pass) {
	if len(p.OfKind(known.RepoSync)) == 0 || p.MayHaveMissed(known.RoleBinding.Kind) {
		return
	}
	for _, sync := range configsync.PlacedSyncs(p.Sync) {
		if !sync.Is(known.RepoSync) || sync.Namespace == "" || sync.Namespace == known.ControllerNamespace ||
			sync.ID() == configsync.SyncID(p.Sync) {
			continue
		}
		unbound := sync.On
		for _, b := range rbac.BindingsOf(p.Sync, sync.ID()) {
			switch {
			case b.ToEveryone || b.Namespace != "" && b.Namespace != sync.Namespace:
			case b.By == p.Sync:
				unbound = unbound.Without(b.On)
			case b.By == nil || !configsync.IsRepoSync(b.By) || configsync.SyncID(b.By) != sync.ID():
				// One in the RepoSync's own source could never be applied.
				unbound = ""
			}
		}
		if reconciler := known.Reconciler(sync.ID()); unbound != "" {
			p.ReportPlaced(sync, diag.Finding{
				Path: diag.AtName, On: unbound,
				Message: fmt.Sprintf("nothing here binds a role to %s, the reconciler of %s, so it could apply nothing", reconciler, sync.ID()),
				Help:    fmt.Sprintf("add a RoleBinding in %s for the ServiceAccount %s of namespace %s", sync.Namespace, reconciler, known.ControllerNamespace),
			})
		}
	}
}
