package rules

import (
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "gatekeeper-template", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `The Rego or CEL of a ConstraintTemplate does not compile.

Gatekeeper stores such a template and reports the fault only in its status. With
Rego it never serves the kind, so new constraints cannot be applied; with CEL
the constraints refuse all that they match. Correct the code. knvet compiles a
template only if one of its constraints matches a kind that is applied.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: exampleTemplate + `
       violation[{"msg": "name an owner"}] {
-        starts_with(input.review.object.metadata.name, "unowned-")
+        startswith(input.review.object.metadata.name, "unowned-")
       }
 ---` + example.ConfigMap},
	Check: analysis.Denials(plugin.GatekeeperTemplate),
})
