package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

// What the rules on Kptfiles share.

// stopsRender is the effect of what only kpt fn render looks at.
var stopsRender = applier.Effect{Blocks: diag.BlocksNothing, Text: "kpt fn render would refuse the package"}

func kptfiles(p *analysis.Pass) []*target.Object {
	return slices.DeleteFunc(slices.Clone(p.All), func(o *target.Object) bool { return !o.Doc.File.IsKptfile() })
}
