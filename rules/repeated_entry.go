package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "repeated-entry", Code: "KNV1067", Aliases: diag.Codes("KNV2009"), Severity: diag.Error, Blocks: diag.BlocksObject, Yields: true,
	Doc: `Two entries of a list have the same key, as two env entries of one name do.

Server-side apply refuses the object. Client-side apply accepts it, but one
entry hides the other, and deleting either later can remove both; there it is a
warning. Keep one.`,
	Example: example.Example{Diff: example.Deployment + `
         env:
-        - {name: MODE, value: slow}
         - {name: MODE, value: fast}`},
	Check: func(p *analysis.Pass) {
		p.EachFault(apiserver.RepeatedEntry, func(object *target.Object, f diag.Finding) {
			switch apply := p.ApplyOf(object); {
			case apply.Method == applier.ServerSideApply:
			case apply.ComparesByKey:
				f.Effect = p.Applier.Title + " would apply it, and then fail to compare it, which stops later syncs"
			default:
				f.Accepted = true
			}
			p.Report(object, f)
		})
	},
})
