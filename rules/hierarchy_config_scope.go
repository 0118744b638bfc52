package rules

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "hierarchy-config-scope", Code: "KNV1046", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `A HierarchyConfig lists a cluster-scoped kind.

Only namespaced objects are inherited. Config Sync notices once the source has
an object of that kind under cluster/. Delete the kind from the entry.`,
	Example: example.Example{Diff: example.Repo + example.HierarchyConfig + `
   - group: rbac.authorization.k8s.io
-    kinds: [Role, ClusterRole]
+    kinds: [Role]
== cluster/reader.yaml
 apiVersion: rbac.authorization.k8s.io/v1
 kind: ClusterRole
 metadata:
   name: reader`},
	Check: checkHierarchyConfigScope,
})

func checkHierarchyConfigScope(p *analysis.Pass) {
	configsync.EachHierarchyEntry(p.Sync, func(config *target.Object, at diag.Path, entry configsync.HierarchyEntry) {
		for i, kind := range entry.Kinds {
			var on clusterset.Set
			for _, object := range p.OfKind(schema.GroupKind{Group: entry.Group, Kind: kind}) {
				if configsync.TopDir(object.Doc.File) == known.ClusterDir && object.Scope != catalog.Namespaced &&
					!object.Is(known.Namespace) {
					on = on.Or(object.On)
				}
			}
			if on = on.And(config.On); on != "" {
				p.Report(config, diag.Finding{
					Path: at.Key("kinds").Index(i), On: on,
					Message: kind + " is cluster-scoped, so it cannot be inherited", Help: "delete it from the list",
				})
			}
		}
	})
}
