package rules

import (
	"sync"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/kptfile"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "invalid-pipeline", Severity: diag.Error, Requires: analysis.Kpt, Blocks: diag.BlocksNothing,
	Doc: `kpt fn render would refuse a Kptfile's pipeline, or what it is to run on.

It says "Kptfile is invalid" unless each function has an image or an exec, and at
most one config, which must be the only object of a file in the same package.
It also reads local config and JSON files, and wants each to be an object with a
name; list any other in .krmignore.`,
	Example: example.Example{Diff: example.Deployment + example.Kptfile + `
 pipeline:
   mutators:
   - image: set-labels:v0.2
-    configPath: label.yaml
+    configPath: labels.yaml
== labels.yaml` + example.ConfigMap + `
   annotations:
     config.kubernetes.io/local-config: "true"`},
	Check: checkInvalidPipeline,
})

func checkInvalidPipeline(p *analysis.Pass) {
	renders, files := false, sync.OnceValue(func() kptfile.Files { return kptfile.FilesOf(p.Sync) })
	isListed := len(p.Package.Listing.Manifests) > 0
	for _, object := range kptfiles(p) {
		// A misspelt field is the fault, and not that the right one is missing.
		if len(kptfile.Decode(object.Object)) > 0 {
			continue
		}
		for _, function := range kptfile.Functions(object.Object) {
			renders = true
			faults, configPath := kptfile.Check(function)
			if configPath != "" && isListed {
				if f := files().ConfigFault(object.Doc.File.Dir(), configPath); f.Message != "" {
					f.Path = function.Path.Key("configPath")
					faults = append(faults, f)
				}
			}
			for _, f := range faults {
				p.Report(object, stopsRender.Of(f))
			}
		}
	}
	if renders && isListed {
		reportNonResources(p)
	}
}

// reportNonResources reports what kpt fn render reads and kpt live apply leaves alone.
func reportNonResources(p *analysis.Pass) {
	for _, object := range p.All {
		if object.Local && !object.Metadata.Get("name").IsSet() && !object.Doc.File.RenderIgnored && !object.Doc.IsList {
			p.Report(object, stopsRender.Of(diag.Finding{
				Path: diag.AtName, Message: object.Kind + " has no name, which kpt fn render asks of local config too", Help: "set metadata.name",
			}))
		}
	}
	for _, document := range p.Package.Documents {
		if file := document.File; file.IsJSON() && !file.Explicit && !file.KrmIgnored && !file.RenderIgnored && len(document.Defects) > 0 {
			p.ReportDocument(document, stopsRender.Of(diag.Finding{
				At: document.Defects[0].At, Message: "kpt fn render reads JSON files too, and this is no Kubernetes object", Help: "list the file in .krmignore",
			}))
		}
	}
}
