package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "applied-knvet-config", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `A Knvet or ClusterSnapshot object would be applied.

No cluster serves these kinds, so the apply would fail on them. Mark the object
as local config. kubectl apply -f and Argo CD's plain directories send it all the
same, so there it belongs above the directory that is applied.`,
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
			f := diag.Finding{Path: diag.AtAnnotations}
			switch {
			case !object.Is(known.Knvet) && !object.Is(known.ClusterSnapshot):
				continue
			case p.Applier.SendsLocalConfig && !object.Doc.Rendered:
				f.Path, f.Help = diag.AtKind, "move it above the directory that is applied; local-config does not keep it back"
				f.Message = p.Applier.Title + " would send " + object.String() + " to a cluster that has no such kind"
			case target.IsMarkedLocal(object.Object):
				continue
			default:
				f.Message, f.Help = object.String()+" lacks local-config, so it would be sent to a cluster that has no such kind", "annotate it with "+markLocal
			}
			p.Report(object, p.Applier.Effect(applier.UnknownKind).Of(f))
		}
	},
})
