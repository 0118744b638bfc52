package rules

import (
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
)

var _ = register(Rule{
	ID: "depth-label", Code: "KNV1057", Severity: Error, For: HierarchyOnly, Stops: WholePackage,
	Doc: `In a hierarchy, a label ends in .tree.hnc.x-k8s.io/depth.

Config Sync derives these labels from the directories. Delete it.`,
	Example: Example{Diff: exampleHierarchy + `
   labels:
-    retail.tree.hnc.x-k8s.io/depth: "1"
     example.com/depth: "1"`},
	Check: func(p *Pass) {
		for _, object := range p.Declared {
			for _, label := range object.Metadata.Get("labels").Fields() {
				if strings.HasSuffix(label.Key, known.DepthSuffix) {
					p.Report(object, Finding{
						Path: atLabels.Key(label.Key), Message: "the label " + label.Key + " is Config Sync's to derive from the directories", Help: "delete it",
					})
				}
			}
		}
	},
})
