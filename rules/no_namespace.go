package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

var _ = analysis.Register(analysis.Rule{
	ID: "no-namespace", Severity: diag.Error, Blocks: diag.BlocksSync,
	Requires: &analysis.Requirement{Applier: func(p *applier.Profile) bool { return p.NeedsNamespace }},
	Doc: `An object needs a namespace, and neither it nor its sync gives one.

Unlike kubectl, Flux and Argo CD do not fall back on the namespace default. Set
metadata.namespace, the Kustomization's targetNamespace or the Application's
destination.namespace.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: example.Application + `
== apps/settings.yaml
 apiVersion: v1
 kind: ConfigMap
 metadata:
   name: settings
+  namespace: shop`},
	Check: checkNoNamespace,
})

func checkNoNamespace(p *analysis.Pass) {
	if p.Declaration.Object == nil {
		return
	}
	for _, c := range p.Placed {
		if c.Namespace != "" || c.Scope != catalog.Namespaced || !p.Sends(c.Object) || c.Metadata.Get("namespace").IsSet() {
			continue
		}
		if invalid := p.Declaration.InvalidNamespace; invalid != nil {
			p.ReportDeclaration(*invalid)
			return
		}
		p.Report(c.Object, diag.Finding{
			Path: diag.AtNamespace, Group: "no namespace",
			Message: c.String() + " has no namespace, and its sync gives it none",
			Help:    "set metadata.namespace, or give the sync a namespace",
		})
	}
}
