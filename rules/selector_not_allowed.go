package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

var _ = analysis.Register(analysis.Rule{
	ID: "selector-not-allowed", Code: "KNV1004", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `An object has a selector annotation that cannot apply to it.

Clusters and selectors are not themselves selected by cluster, and a
cluster-scoped object is not copied into namespaces. Delete the annotation.`,
	Example: example.Example{Diff: example.NamespaceSelector + `
 ---
 apiVersion: rbac.authorization.k8s.io/v1
 kind: ClusterRole
 metadata:
   name: reader
-  annotations:
-    configmanagement.gke.io/namespace-selector: prod`},
	Check: checkSelectorNotAllowed,
})

func checkSelectorNotAllowed(p *analysis.Pass) {
	for _, object := range p.Declared {
		forbid := func(key, why string) {
			if object.HasAnnotation(key) {
				p.Report(object, diag.Finding{
					Path: diag.AtAnnotations.Key(key), Message: object.Kind + why, Help: "delete this annotation",
				})
			}
		}
		if known.IsSelecting(object.GroupKind()) {
			forbid(known.SelectClusters, " cannot itself be selected by cluster")
			forbid(known.SelectClusterNames, " cannot itself be selected by cluster")
		}
		if object.Scope == catalog.ClusterScoped && object.On != "" && !configsync.IsRepoSync(p.Sync) &&
			!selectsClusters(p, object) && !isWronglyNamespaced(p, object) {
			forbid(known.SelectNamespaces, " is cluster-scoped, so a namespace selector cannot apply to it")
		}
	}
}
