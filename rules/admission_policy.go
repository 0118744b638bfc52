package rules

import (
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "admission-policy", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `A ValidatingAdmissionPolicy denies the object, or a MutatingAdmissionPolicy fails on it.

The policy and its binding come from a sync of the cluster, local config or the
snapshot, and see the object with its defaults. The action Warn makes this a
warning, and so does a policy on Pods that a workload's template breaks. An
expression that ends in an error denies too, unless failurePolicy is Ignore.
Change the object, or narrow the binding's matchResources.`,
	Example: example.Example{Diff: examplePolicy + `
   - expression: object.spec.replicas >= 2
     message: run at least two replicas
 ---` + example.Deployment + `
+  replicas: 2`},
	Check: analysis.Denials(plugin.AdmissionPolicy),
})
