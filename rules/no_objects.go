package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: flux.NoObjects, Severity: diag.Warning,
	Doc: `The package holds no object to apply.

A pass would then say nothing. Usually the path is wrong, the files have an
ending that the applier does not read, or a command before the pipe failed.`,
	Example: example.Example{Diff: example.Moved("app.yaml.txt", "app.yaml", example.ConfigMap)},
	Check: func(p *analysis.Pass) {
		analysis.RenderWarnings(p)
		// Config Sync does not leave out an object whose local-config is a bare true, which is a fault of its own.
		unsure := p.Applier.LocalConfig == applier.LocalConfigByDocument && slices.ContainsFunc(p.All, func(o *target.Object) bool {
			return o.Annotations.Get(known.LocalConfig).Kind() == tree.Bool && !o.Is(known.Kptfile) && !o.Doc.Rendered
		})
		skipped := slices.ContainsFunc(p.All, func(o *target.Object) bool { return p.Applier.Skips.Of(o.Object) })
		// A directory that is kept for later is usual where the applier needs no file in it.
		reserved := p.Applier.Is(applier.Flux) && p.Declaration.Object != nil
		// A fault of the declaration says why there is nothing.
		isEmpty := len(p.Declared) == 0 && len(p.Declaration.Faults) == 0
		if isEmpty && !skipped && !reserved && !p.MayHaveMissed() && !unsure && !configsync.IsHierarchy(p.Sync) {
			p.ReportPackage(diag.Finding{
				Message: "no object to apply was found, so nothing was checked",
				Help:    "check the path, the files' endings, exclude and local-config annotations",
			})
		}
	},
})
