package rules

import (
	"cmp"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/resolve/applier"
)

var _ = analysis.Register(analysis.Rule{
	ID: kustomizer.BuildFails, Code: "KNV1068", Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `The package's kustomization does not build.

knvet builds it as the applier does, and checks the output. Config Sync and Flux
allow files outside the kustomization's directory, and kubectl does not.
Nothing else can be checked until it builds.`,
	Example: example.Example{Diff: example.ConfigMap + `
== kustomization.yaml
 resources:
-- app.yml
+- app.yaml`},
	Check: func(p *analysis.Pass) {
		complete := func(failure diag.Finding) diag.Finding {
			return diag.Finding{
				At: failure.At, Message: "kustomize build fails: " + failure.Message, Help: failure.Help,
				Effect: cmp.Or(p.Applier.Effect(applier.Invalid).Text, "nothing of the package would be applied"),
			}
		}
		if failure := p.Package.RenderFailure; failure != nil && failure.Rule == "" {
			p.ReportDocument(failure.Doc, complete(failure.Finding))
		}
		p.EachRenderWarning(complete)
	},
})
