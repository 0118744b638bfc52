package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm"
)

var _ = analysis.Register(analysis.Rule{
	ID: helm.Rule, Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `A Helm chart does not render, or Helm would refuse to install it.

A template does not parse or run, its output is not YAML, the chart refuses its
values, or a file or a dependency is missing. Nothing else in the release can be
checked until it renders.

Some faults show only as Helm or Flux reads the output: an empty file under
crds/, a CRD that is also a template, or a key that a template repeats.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: example.Application + `
-    helm: {releaseName: shop}` + example.AppSettings},
	Check: func(p *analysis.Pass) {
		analysis.RenderFailure(p)
		analysis.RenderWarnings(p)
	},
})
