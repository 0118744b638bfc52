package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/setters"
)

var _ = analysis.Register(analysis.Rule{
	ID: setters.Stale, Severity: diag.Warning,
	Doc: `The files of a kpt package do not have the values of their setters.

A setter has changed since kpt fn render last ran, or that never ran. Neither
kpt live apply nor Config Sync renders a package, so the cluster would get the
old values. Under kpt, knvet checks the package with its setters applied; under
Config Sync it checks the files as they are.`,
	Example: example.Example{Diff: example.ConfigMap + `
 data:
-  mode: slow # kpt-set: ${mode}
+  mode: fast # kpt-set: ${mode}` + example.Setters + `
       mode: fast`},
	Check: func(p *analysis.Pass) {
		p.EachRenderWarning(func(f diag.Finding) diag.Finding {
			f.Message += fmt.Sprintf("; %s runs no function, and would send the files as they are", p.Applier.Title)
			return f
		})
	},
})
