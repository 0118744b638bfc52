package rules

import (
	"path"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unrendered-kustomization", Code: "KNV1068", Aliases: diag.Codes("KNV2001", "KNV2010"), Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `A subdirectory has a kustomization, and the top of the source has none.

Config Sync renders only a kustomization in the sync directory itself, and
refuses a source that has one only further down. Add one at the top, or point
the sync at the subdirectory. To check a repository of many kustomizations, run
knvet vet ./... instead. nomos vet takes such a file for a manifest, and prints
KNV2001 or KNV2010.`,
	Example: example.Example{Diff: `
== base/app.yaml` + example.ConfigMap + `
== base/kustomization.yaml
 resources: [app.yaml]
== kustomization.yaml
+resources: [base]`},
	Check: checkUnrenderedKustomization,
})

func checkUnrenderedKustomization(p *analysis.Pass) {
	if topKustomization(p) != nil {
		return
	}
	for _, file := range p.Package.Kustomizations {
		if p.Applier.Reads(file) && target.ApplierNamed(applier.ConfigSync).Reads(file) {
			p.ReportDocument(&manifest.Document{File: file}, diag.Finding{
				Message: "this kustomization is in a subdirectory, and the top of the source has none to render it",
				Help:    "add one at the top that lists it, or check each by itself with knvet vet " + path.Join(p.Package.Path(), "..."),
			})
			return
		}
	}
}
