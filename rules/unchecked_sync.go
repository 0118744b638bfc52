package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

var _ = analysis.Register(analysis.Rule{
	ID: analysis.UncheckedSync, Severity: diag.Warning,
	Doc: `A sync could not be followed, so its objects go unchecked.

Its source is another repository, it needs a plugin or a generator that only
the cluster can run, or it needs an --enable flag. The rest of the run goes on.
Syncs with one cause are one finding; knvet syncs lists them all.`,
	Example: example.Example{Args: "./...", Diff: example.ConfigMap + `
== kustomization.yaml
 resources:
 - app.yaml
-- https://git.example.com/team/base.git`},
	Check: func(p *analysis.Pass) {
		sync := p.Declaration
		if sync.Unchecked == nil {
			return
		}
		f := diag.Finding{
			Message: sync.Name + " is not checked: " + sync.Unchecked.Why,
			Help:    sync.Unchecked.Help,
			Group:   sync.Unchecked.Why,
		}
		switch {
		case sync.Object != nil:
			f.Path = sync.Field
			p.ReportDeclaration(f)
		case sync.File != nil:
			p.ReportDocument(&manifest.Document{File: sync.File}, f)
		default:
			p.ReportPackage(f)
		}
	},
})
