package rules

import (
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "gatekeeper-resource", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `Gatekeeper refuses a mutator, a Config, or its ignore label on a Namespace.

A mutator needs a valid location, and all but AssignMetadata need applyTo. The
Config must be named config; in another namespace than Gatekeeper's it has no
effect, which is a warning. The label admission.gatekeeper.sh/ignore is only for
a Namespace that Gatekeeper's --exempt-namespace flags name.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: `
 apiVersion: mutations.gatekeeper.sh/v1
 kind: Assign
 metadata:
   name: pull-always
 spec:
+  applyTo:
+  - {groups: [""], versions: [v1], kinds: [Pod]}
   location: "spec.containers[name: *].imagePullPolicy"
   parameters:
     assign: {value: Always}`},
	Check: analysis.Denials(plugin.GatekeeperResource),
})
