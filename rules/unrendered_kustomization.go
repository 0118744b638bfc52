package rules

import (
	"path"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/settings"
)

var _ = register(Rule{
	ID: "unrendered-kustomization", Code: "KNV1068", Aliases: codes("KNV2001", "KNV2010"), Severity: Error, For: ConfigSyncSource, Stops: WholePackage,
	Doc: `A subdirectory has a kustomization, and the top of the source has none.

Config Sync renders only a kustomization in the sync directory itself, and
refuses a source that has one only further down. Add one at the top, or point
the sync at the subdirectory. To check a repository of many kustomizations, run
knvet vet ./... instead. nomos vet takes such a file for a manifest, and prints
KNV2001 or KNV2010.`,
	Example: Example{Diff: `
== base/app.yaml` + exampleConfigMap + `
== base/kustomization.yaml
 resources: [app.yaml]
== kustomization.yaml
+resources: [base]`},
	Check: checkUnrenderedKustomization,
})

func checkUnrenderedKustomization(p *Pass) {
	for _, file := range p.Package.Kustomizations {
		if source.Reads(p.Applier, file) && source.Reads(settings.ConfigSync, file) {
			p.ReportDocument(&manifest.Document{File: file}, Finding{
				Message: "this kustomization is in a subdirectory, and the top of the source has none to render it",
				Help:    "add one at the top that lists it, or check each by itself with knvet vet " + path.Join(p.Package.Path(), "..."),
			})
			return
		}
	}
}
