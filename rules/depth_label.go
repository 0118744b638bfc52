package rules

import (
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "depth-label", Code: "KNV1057", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `In a hierarchy, a label ends in .tree.hnc.x-k8s.io/depth.

Config Sync derives these labels from the directories. Delete it.`,
	Example: example.Example{Diff: example.Hierarchy + `
   labels:
-    retail.tree.hnc.x-k8s.io/depth: "1"
     example.com/depth: "1"`},
	Check: func(p *analysis.Pass) {
		for _, object := range p.Declared {
			for _, label := range object.Metadata.Get("labels").Fields() {
				if strings.HasSuffix(label.Key, known.DepthSuffix) {
					p.Report(object, diag.Finding{
						Path: diag.AtLabels.Key(label.Key), Message: "the label " + label.Key + " is Config Sync's to derive from the directories", Help: "delete it",
					})
				}
			}
		}
	},
})
