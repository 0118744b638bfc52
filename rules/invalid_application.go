package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
)

var _ = analysis.Register(analysis.Rule{
	ID: argocd.InvalidApplication, Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `Argo CD cannot make an Application's manifests.

Its source or destination is incomplete or says two things at once, or its
options do not fit the files at its path. The Application shows an
InvalidSpecError or a ComparisonError, and nothing of it is applied.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: example.Application + `
-    kustomize: {namePrefix: prod-}` + example.AppSettings},
	Check: func(p *analysis.Pass) {
		analysis.DeclarationFaults(p)
		analysis.RenderFailure(p)
	},
})
