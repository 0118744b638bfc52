package rules

import (
	"path"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "kustomization-as-manifest", Severity: diag.Error, Blocks: diag.BlocksObject,
	Requires: analysis.Kubectl,
	Doc: `A subdirectory has a kustomization, which kubectl apply -R -f takes for a manifest.

It fails on that file, and sends bases and patches as they are written. Add a
kustomization at the top and apply with -k. To check a repository of many
kustomizations, run knvet vet ./... instead.`,
	Example: example.Example{Args: "--applier kubectl", Diff: `
== base/app.yaml` + example.ConfigMap + `
== base/kustomization.yaml
 resources: [app.yaml]
== kustomization.yaml
+resources: [base]`},
	Check: func(p *analysis.Pass) {
		if len(p.Package.Kustomizations) > 0 {
			p.ReportDocument(&manifest.Document{File: p.Package.Kustomizations[0]}, diag.Finding{
				Message: p.Applier.Title + " would take this kustomization for a manifest, since the top of the directory has none",
				Help:    "add one at the top that lists it, or check each by itself with knvet vet " + path.Join(p.Package.Path(), "..."),
			})
		}
	},
})
