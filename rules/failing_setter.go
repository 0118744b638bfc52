package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/setters"
	"github.com/knvet/knvet/internal/resolve/applier"
)

var _ = analysis.Register(analysis.Rule{
	ID: setters.Failing, Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `apply-setters would fail, and kpt fn render with it.

A pattern has a setter that is defined and one that is not, and the present
value does not show what the second stands for; the function then says "values
for setters". Or a list has a pattern that is not one setter, or gets a value
that is no list: "input to array setter must be an array". Under Config Sync,
which renders no Kptfile, it is a warning.`,
	Example: example.Example{Diff: example.ConfigMap + `
 data:
-  image: IMAGE # kpt-set: ${name}:${tag}
+  image: web:1.4 # kpt-set: ${name}:${tag}` + example.Setters + `
       name: web
+      tag: "1.4"`},
	Check: func(p *analysis.Pass) {
		p.EachRenderWarning(func(f diag.Finding) diag.Finding {
			if f.Message = "apply-setters fails: " + f.Message; !p.Applier.Is(applier.Kpt) {
				f.Accepted = true
				return f
			}
			return applier.Effect{Blocks: diag.BlocksSync, Text: "kpt fn render would fail, and write nothing"}.Of(f)
		})
	},
})
