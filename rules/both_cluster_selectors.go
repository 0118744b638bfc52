package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "both-cluster-selectors", Code: "KNV1066", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `An object has both kinds of cluster selector annotation.

Choose its clusters by name, or by a ClusterSelector, and delete the other
annotation.`,
	Example: example.Example{Diff: example.ConfigMap + `
   annotations:
     configsync.gke.io/cluster-name-selector: east
-    configmanagement.gke.io/cluster-selector: prod`},
	Check: func(p *analysis.Pass) {
		for object := range p.Selected() {
			if object.HasAnnotation(known.SelectClusters) && object.HasAnnotation(known.SelectClusterNames) && !known.IsSelecting(object.GroupKind()) {
				p.Report(object, diag.Finding{
					Path: diag.AtAnnotations.Key(known.SelectClusters), Help: "delete one of the two annotations",
					Message: object.String() + " selects clusters both by a ClusterSelector and by name",
				})
			}
		}
	},
})
