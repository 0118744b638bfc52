package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/resolve/applier"
)

var _ = analysis.Register(analysis.Rule{
	ID: kustomizer.UnrunnablePlugin, Code: "KNV1068", Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `A kustomization lists knvet as a plugin, and the applier's build could not run it.

Flux runs no plugin at all. Any other build fails if the entry names the binary by
a relative path, and it is not there. knvet vet leaves the entry out of its own
build, so the objects are still checked.`,
	Example: example.Example{Args: "--applier flux", Diff: example.ShopConfigMap + `
== kustomization.yaml
 resources: [app.yaml]
-validators:
-- |
-  apiVersion: fn.kpt.dev/v1alpha1
-  kind: Knvet
-  metadata:
-    name: knvet
-    annotations:
-      config.kubernetes.io/function: "exec: {path: knvet}"`},
	Check: func(p *analysis.Pass) {
		if !p.Applier.Is(applier.Flux) {
			analysis.RenderWarnings(p)
			return
		}
		for _, site := range p.Package.OwnPlugins {
			p.ReportDocument(site.Doc, diag.Finding{
				At:      site.At,
				Message: `this entry runs knvet as a plugin, so Flux's build fails with "external plugins disabled"`,
				Help:    "take the entry out, and run knvet vet before the merge",
			})
		}
	},
})
