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
	ID: "unknown-field", Code: "KNV1067", Aliases: diag.Codes("KNV2009"), Severity: diag.Error, Blocks: diag.BlocksObject, Yields: true,
	Doc: `An object has a field that its kind does not have.

The server answers "field not declared in schema" or "unknown field". The field
is misspelt, indented to the wrong level, or newer than the cluster's release
or the installed CRD. The finding says which.`,
	Example: example.Example{Diff: example.Deployment + `
-        imagePulPolicy: Always
+        imagePullPolicy: Always`},
	Check: func(p *analysis.Pass) {
		p.EachFault(apiserver.UnknownField, func(object *target.Object, f diag.Diagnostic) {
			if drops := p.Applier.DropsUnknownField; drops != nil && drops(object.Object, p.MethodOf(object)) {
				f = applier.Effect{Blocks: diag.BlocksNothing, Text: p.Applier.Title + " would drop the field and go on"}.Of(f)
			}
			p.Report(object, f)
		})
	},
})
