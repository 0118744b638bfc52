package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/kptfile"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "invalid-kptfile", Severity: diag.Error, Requires: analysis.PackageInventory, Blocks: diag.BlocksSync,
	Doc: `kpt cannot read a Kptfile.

It stops with "error reading Kptfile" at an unknown field, a value of the wrong
shape, or any version but kpt.dev/v1. kpt live apply reads only the outermost
Kptfile, and kpt fn render those of subpackages too.`,
	Example: example.Example{Diff: example.ConfigMap + example.Kptfile + `
-pipline:
+pipeline:
   validators:
   - image: kubeconform:v0.1`},
	Check: func(p *analysis.Pass) {
		for _, object := range kptfiles(p) {
			for _, f := range kptfile.Decode(object.Object) {
				if object.Doc.File.Dir() != "." {
					f = stopsRender.Of(f)
				}
				p.Report(object, f)
			}
		}
	},
})

// stopsRender is the effect of what only kpt fn render looks at.
var stopsRender = applier.Effect{Blocks: diag.BlocksNothing, Text: "kpt fn render would refuse the package"}

func kptfiles(p *analysis.Pass) []*target.Object {
	return slices.DeleteFunc(slices.Clone(p.All), func(o *target.Object) bool { return !o.Doc.File.IsKptfile() })
}
