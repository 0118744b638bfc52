package rules

import (
	"path"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "kustomization-under-kpt", Severity: diag.Error, Requires: analysis.Kpt, Blocks: diag.BlocksSync,
	Doc: `A package that kpt applies holds a kustomization.

kpt live apply builds nothing. It takes kustomization.yaml for a manifest, and
stops since no cluster has that kind. Pipe the output of kustomize build to kpt
live apply -, or hide the file from kpt. This is reported only when the applier
is set to kpt.`,
	Example: example.Example{Args: "--applier kpt", Diff: example.ConfigMap + example.Kptfile + example.Inventory + `
== kustomization.yaml
 resources: [app.yaml]
== .krmignore
+kustomization.yaml`},
	Check: checkKustomizationUnderKpt,
})

func checkKustomizationUnderKpt(p *analysis.Pass) {
	if p.Inferred {
		return
	}
	for _, file := range p.Package.Kustomizations {
		if file.Data == nil || !p.Applier.Reads(file) || path.Ext(file.Name) == "" {
			continue
		}
		if !slices.ContainsFunc(file.Objects(p.Applier.Parse), target.IsMarkedLocal) {
			p.ReportDocument(&manifest.Document{File: file}, diag.Finding{
				Message: "kpt live apply builds no kustomization, and would take this file for a manifest",
				Help:    "list it in .krmignore or annotate it with " + markLocal + "; to apply its output, pipe kustomize build to kpt live apply -",
			})
		}
	}
}
