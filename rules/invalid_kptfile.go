package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/kptfile"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "invalid-kptfile", Severity: diag.Error, Requires: analysis.Kpt, Blocks: diag.BlocksSync,
	Doc: `kpt cannot read a Kptfile.

It stops with "error reading Kptfile" at an unknown field, a value of the wrong
shape, or any version but kpt.dev/v1. kpt live apply reads only the outermost
Kptfile, and kpt fn render those of subpackages too.`,
	Example: example.Example{Diff: example.ConfigMap + example.Kptfile + `
-pipline:
+pipeline:
   validators:
   - image: kubeconform:v0.1`},
	Check: func(p *analysis.Pass) {
		for _, object := range kptfiles(p) {
			for _, f := range kptfile.Decode(object.Object) {
				p.Report(object, inKptfile(object.Doc.File, f))
			}
		}
		for _, file := range emptyKptfiles(p) {
			p.ReportDocument(&manifest.Document{File: file}, inKptfile(file, diag.Finding{
				Message: "the Kptfile is empty, and kpt cannot read that", Help: "delete it, and run kpt pkg init",
			}))
		}
	},
})

// inKptfile gives a fault of a subpackage's Kptfile its effect.
func inKptfile(file *manifest.File, f diag.Finding) diag.Finding {
	if file.Dir() != "." {
		return stopsRender.Of(f)
	}
	return f
}

func emptyKptfiles(p *analysis.Pass) []*manifest.File {
	filled := map[string]bool{}
	for _, document := range p.Package.Documents {
		if document.File.IsKptfile() && (document.File.Err != nil || hasContent(document.Data)) {
			filled[document.File.Name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Package.Listing.Manifests), func(file *manifest.File) bool {
		// That of a subpackage is not read if another sync has it.
		return !file.IsKptfile() || filled[file.Name] || file.Data == nil && file.Dir() != "."
	})
}
