package rules

import (
	"path"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/kptfile"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "applied-function-config", Severity: diag.Warning, Preempts: true,
	Doc: `A function's config is not marked as local config, and so would be applied.

A Kptfile's configPath does not keep a file from the cluster. A ConfigMap of
setters lands there as junk, and any other kind fails the apply.`,
	Example: example.Example{Diff: example.Deployment + example.Kptfile + `
 pipeline:
   mutators:
   - image: apply-setters:v0.2
     configPath: setters.yaml
== setters.yaml` + example.ConfigMap + `
+  annotations:
+    config.kubernetes.io/local-config: "true"`},
	Check: checkAppliedFunctionConfig,
})

func checkAppliedFunctionConfig(p *analysis.Pass) {
	configs := map[string]bool{}
	for _, object := range p.All {
		if object.Is(known.Kptfile) {
			for _, function := range kptfile.Functions(object.Object) {
				configs[path.Join(object.Doc.File.Dir(), function.Get("configPath").Str())] = true
			}
		}
	}
	for object := range p.Applied() {
		// With the annotation set to false, applying it is meant.
		if configs[object.Doc.File.Name] && !object.HasAnnotation(known.LocalConfig) {
			p.Report(object, diag.Finding{
				Path: diag.AtKind, Help: "annotate it with " + markLocal,
				Message: object.String() + " configures a function of the Kptfile, but lacks local-config and would be applied",
			})
		}
	}
}
