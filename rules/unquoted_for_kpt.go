package rules

import (
	"time"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unquoted-for-kpt", Severity: diag.Error, Requires: analysis.Kpt, Blocks: diag.BlocksSync,
	Doc: `A bare date or a numeric key stands where text belongs.

kpt cannot turn a map with a numeric or boolean key into JSON, and stops. It
refuses a bare date in a label or annotation, and elsewhere rewrites 2026-01-02
as 2026-01-02T00:00:00Z. Other appliers take both as text. Put them in quotes.`,
	Example: example.Example{Diff: example.ConfigMap + `
 data:
-  8080: shop/web:80
+  "8080": shop/web:80` + example.Kptfile},
	Check: checkUnquotedForKpt,
})

func checkUnquotedForKpt(p *analysis.Pass) {
	for _, object := range p.Declared {
		var root *tree.Node
		for _, ambiguity := range object.Ambiguities {
			switch ambiguity.Kind {
			case tree.NonStringKey:
				p.Report(object, diag.Finding{
					Path: ambiguity.Path, At: ambiguity.At, Help: "put the key in quotes",
					Message: "the key " + ambiguity.Path[len(ambiguity.Path)-1].Key +
						" is not a string, so kpt cannot read the object",
				})
			case tree.BareDate:
				if root == nil {
					root = object.Tree()
				}
				reportBareDate(p, object, ambiguity.Path, root.At(ambiguity.Path))
			}
		}
	}
}

func reportBareDate(p *analysis.Pass, object *target.Object, at diag.Path, date *tree.Node) {
	f := diag.Finding{Path: at, Help: "put the value in quotes", Fix: quoting(date)}
	parsed, err := time.Parse(time.RFC3339Nano, date.Str())
	switch {
	case date.Kind() != tree.String:
		return
	case at.HasPrefix(diag.AtAnnotations) || at.HasPrefix(diag.AtLabels):
		f.Message = "kpt reads this bare date as a timestamp, and refuses it in a label or annotation"
	case err != nil || parsed.Format(time.RFC3339Nano) != date.Text:
		f.Message, f.Blocks = "kpt reads this bare date as a timestamp, and would send other text than is written", diag.BlocksNothing
	default:
		return
	}
	p.Report(object, f)
}
