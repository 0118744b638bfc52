package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "applied-knvet-config", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `A Knvet or ClusterSnapshot object is not marked as local config.

No cluster serves these kinds, so the apply would fail on them.`,
	Example: example.Example{Diff: example.ConfigMap + `
== knvet.yaml
 apiVersion: fn.kpt.dev/v1alpha1
 kind: Knvet
 metadata:
   name: knvet
+  annotations:
+    config.kubernetes.io/local-config: "true"`},
	Check: func(p *analysis.Pass) {
		for _, object := range p.All {
			if (object.Is(known.Knvet) || object.Is(known.ClusterSnapshot)) && !target.IsMarkedLocal(object.Object) {
				p.Report(object, p.Applier.OnUnknownKind.Of(diag.Diagnostic{
					Path: diag.AtAnnotations, Help: "annotate it with " + markLocal,
					Message: object.String() + " lacks local-config, so it would be sent to a cluster that has no such kind",
				}))
			}
		}
	},
})
