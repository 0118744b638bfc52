package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "reserved-label", Code: "KNV1011", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `A label has one of Config Sync's prefixes.

No label of a source may start with configmanagement.gke.io/ or
configsync.gke.io/. Delete it. Selectors go under annotations.`,
	Example: example.Example{Diff: example.ConfigMap + `
   labels:
-    configsync.gke.io/declared-version: v1
     app.kubernetes.io/managed-by: configmanagement.gke.io`},
	Check: func(p *analysis.Pass) {
		for _, object := range p.Declared {
			for _, label := range object.Metadata.Get("labels").Fields() {
				if known.IsReservedKey(label.Key) {
					p.Report(object, diag.Finding{
						Path: diag.AtLabels.Key(label.Key), Message: "the label " + label.Key + " is reserved for Config Sync",
						Help: "delete it or, if it is a selector, move it under annotations",
					})
				}
			}
		}
	},
})
