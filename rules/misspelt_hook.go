package rules

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: helm.MisspeltHook, Severity: diag.Warning,
	Requires: &analysis.Requirement{Applier: func(p *applier.Profile) bool { return p.Hooks != nil }},
	Doc: `A hook annotation has a value that the applier does not know.

Argo CD and Helm take the object for a hook all the same, find no time to run
it, and so never apply it. Neither reports an error.`,
	Example: example.Example{Args: "--applier argocd", Diff: example.ConfigMap + `
   annotations:
-    argocd.argoproj.io/hook: Presync
+    argocd.argoproj.io/hook: PreSync` + example.AppSettings},
	Check: func(p *analysis.Pass) {
		analysis.RenderWarnings(p)
		for _, object := range p.All {
			if key, value, found := p.Applier.Hooks.Unknown(object.Object, p.Applier.Is(applier.Helm)); found {
				help := "use one of " + strings.Join(p.Applier.Hooks[key], ", ")
				if meant, near := nearest.To(value, p.Applier.Hooks[key]); near {
					help = "did you mean " + meant + "?"
				}
				p.Report(object, diag.Finding{
					Path: diag.AtAnnotations.Key(key), Help: help,
					Message: fmt.Sprintf("%s has no hook %q, so it would never apply %s", p.Applier.Title, value, object),
				})
			}
		}
	},
})
