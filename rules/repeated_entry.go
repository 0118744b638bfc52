package rules

import (
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = register(Rule{
	ID: "repeated-entry", Code: "KNV1067", Aliases: codes("KNV2009"), Severity: Error, Stops: OneObject, Yields: true,
	Doc: `Two entries of a list have the same key, as two env entries of one name do.

Server-side apply refuses the object. Client-side apply accepts it, but one
entry hides the other, and deleting either later can remove both; there it is a
warning. Keep one.`,
	Example: Example{Diff: exampleDeployment + `
         env:
-        - {name: MODE, value: slow}
         - {name: MODE, value: fast}`},
	Check: func(p *Pass) {
		p.eachFault(apiserver.RepeatedEntry, func(object *target.Object, f Finding) {
			if !p.ServerSide {
				f.Severity = Warning
			}
			p.Report(object, f)
		})
	},
})
