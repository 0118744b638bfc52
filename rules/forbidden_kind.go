package rules

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "forbidden-kind", Code: "KNV2013", MoreAliases: diag.Codes("KNV2009"), Severity: diag.Error, Requires: analysis.SourceRules, Blocks: diag.BlocksObject,
	Doc: `The cluster's RBAC does not let the reconciler manage a kind that the source declares.

A reconciler watches and applies as its ServiceAccount in
config-management-system. That of a RepoSync has only what someone binds to it,
and that of a RootSync is cluster-admin unless override.roleRefs is set. This
needs a ClusterSnapshot that records that it read the bindings and their roles.`,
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
	if p.Live == nil || !p.IsRepoSync() && len(p.SyncOverride().Get("roleRefs").Items()) == 0 {
		return
	}
	reconciler := known.Reconciler(p.Sync())
	rights := p.Live.RightsOf(reconciler)
	for _, c := range p.Copies {
		// Config Sync itself lets every reconciler manage its own kinds.
		if !p.Actuates(c) || c.Unsure || c.On != p.Everywhere || c.Resource == "" || c.GroupKind() == p.Sync().GroupKind || c.Is(known.ResourceGroup) {
			continue
		}
		resource := schema.GroupResource{Group: c.GVK.Group, Resource: c.Resource}
		lacking := slices.DeleteFunc(neededVerbs(p, c), func(verb string) bool {
			if verb == "list" || verb == "watch" {
				// A RootSync watches all namespaces at once.
				return !rights.Lacks(verb, resource, p.Settings.Namespace, "")
			}
			return !rights.Lacks(verb, resource, c.Namespace, c.Name)
		})
		if len(lacking) == 0 || p.IsRepoSync() && c.Namespace != p.Settings.Namespace {
			continue
		}
		f := diag.Diagnostic{
			Path: diag.AtKind, Group: resource.String(),
			Message: fmt.Sprintf("RBAC forbids %s, the reconciler of %s, to %s %s", reconciler, p.Sync(), strings.Join(lacking, ", "), resource),
			Help:    fmt.Sprintf("bind a role that allows that to the ServiceAccount %s of namespace %s", reconciler, known.ControllerNamespace),
		}
		if slices.Contains(lacking, "patch") || slices.Contains(lacking, "create") {
			f.Aliases = diag.Codes("KNV2009")
		}
		if p.Settings.SyncName == "" && p.Live.Lacks(p.Sync()) {
			f.Severity, f.Help = diag.Warning, f.Help+"; the cluster has no such sync, so set sync-name if it has another name"
		}
		p.Report(c.Object, f)
	}
}

func neededVerbs(p *analysis.Pass, c target.Copy) []string {
	if p.LiveOf(c) == nil {
		return []string{"get", "list", "watch", "create", "patch"}
	}
	return []string{"get", "list", "watch", "patch"}
}
