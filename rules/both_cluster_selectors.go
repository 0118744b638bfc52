package rules

import "github.com/knvet/knvet/internal/kube/known"

var _ = register(Rule{
	ID: "both-cluster-selectors", Code: "KNV1066", Severity: Error, For: ConfigSyncSource, Stops: WholePackage,
	Doc: `An object has both kinds of cluster selector annotation.

Choose its clusters by name, or by a ClusterSelector, and delete the other
annotation.`,
	Example: Example{Diff: exampleConfigMap + `
   annotations:
     configsync.gke.io/cluster-name-selector: east
-    configmanagement.gke.io/cluster-selector: prod`},
	Check: func(p *Pass) {
		for object := range p.Selected() {
			if object.HasAnnotation(known.SelectClusters) && object.HasAnnotation(known.SelectClusterNames) && !known.IsSelecting(object.GroupKind()) {
				p.Report(object, Finding{
					Path: atAnnotations.Key(known.SelectClusters), Help: "delete one of the two annotations",
					Message: object.String() + " selects clusters both by a ClusterSelector and by name",
				})
			}
		}
	},
})
