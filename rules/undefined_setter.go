package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/setters"
)

var _ = analysis.Register(analysis.Rule{
	ID: setters.Undefined, Severity: diag.Warning,
	Doc: `A kpt-set comment names a setter that no apply-setters function defines.

The function passes over it in silence, so the field keeps what is written in
the file, which is often a placeholder. Correct the name, or define the setter.`,
	Example: example.Example{Diff: example.ConfigMap + `
 data:
-  mode: fast # kpt-set: ${mood}
+  mode: fast # kpt-set: ${mode}` + example.Setters + `
       mode: fast`},
	Check: analysis.RenderWarnings,
})
