package rules

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/rbac"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "forbidden-kind", Code: "KNV2013", Aliases: diag.Codes("KNV2009"), Severity: diag.Error,
	Requires: analysis.ConfigSync, Blocks: diag.BlocksObject,
	Doc: `The cluster's RBAC does not let the reconciler manage a kind that the source declares.

A reconciler watches and applies as its ServiceAccount in
config-management-system. That of a RepoSync has only what someone binds to it,
and that of a RootSync is cluster-admin unless override.roleRefs is set. It is
an error with a ClusterSnapshot that records that it read the bindings and their
roles, and a warning from the bindings in the cluster's other syncs alone.`,
	Example: example.Example{Args: "--applier config-sync --namespace shop --sync-name repo-sync", Diff: example.ConfigMap + example.SnapshotHead + `
 searched:
 - {group: rbac.authorization.k8s.io, kind: ClusterRoleBinding}
 - {group: rbac.authorization.k8s.io, kind: RoleBinding, namespace: shop}
 objects:
+- apiVersion: rbac.authorization.k8s.io/v1
+  kind: RoleBinding
+  metadata: {name: sync, namespace: shop}
+  roleRef: {kind: ClusterRole, name: cluster-admin}
+  subjects:
+  - {kind: ServiceAccount, name: ns-reconciler-shop, namespace: config-management-system}
 - apiVersion: rbac.authorization.k8s.io/v1
   kind: ClusterRole
   metadata: {name: cluster-admin}
   rules:
   - {apiGroups: ["*"], resources: ["*"], verbs: ["*"]}`},
	Check: checkForbiddenKind,
})

func checkForbiddenKind(p *analysis.Pass) {
	rights, reconciler := rbac.Of(p.Sync), known.Reconciler(configsync.SyncID(p.Sync))
	for c := range writtenByReconciler(p, rights) {
		// Config Sync itself lets every reconciler manage its own kinds.
		if c.GroupKind() == configsync.SyncID(p.Sync).GroupKind || c.Is(known.ResourceGroup) {
			continue
		}
		if lacked := rights.LackedVerbs(c); len(lacked) > 0 {
			resource := schema.GroupResource{Group: c.GVK.Group, Resource: c.Resource}
			p.Report(c.Object, gradedByEvidence(p, rights.Evidence(c.Namespace), diag.Finding{
				Path: diag.AtKind, Group: resource.String(),
				Message: fmt.Sprintf("RBAC forbids %s, the reconciler of %s, to %s %s", reconciler, configsync.SyncID(p.Sync),
					strings.Join(lacked, ", "), resource),
				Help: fmt.Sprintf("bind a role that allows that to the ServiceAccount %s of namespace %s", reconciler,
					known.ControllerNamespace),
			}))
		}
	}
}
