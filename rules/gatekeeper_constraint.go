package rules

import (
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "gatekeeper-constraint", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `A constraint of Gatekeeper or Policy Controller denies the object.

knvet runs the template's Rego or CEL on the object with its defaults. The
action warn makes this a warning. So does a constraint on Pods that a workload's
template breaks: the workload is stored, and gets no Pod. Change the object as
the constraint's message says, or narrow the constraint's match.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: exampleTemplate + `
       violation[{"msg": "name an owner"}] {
         not input.review.object.metadata.labels.owner
       }
 ---` + example.ConfigMap + `
+  labels: {owner: sales}`},
	Check: analysis.Denials(plugin.GatekeeperConstraint),
})
