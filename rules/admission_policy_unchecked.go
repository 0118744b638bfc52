package rules

import (
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "admission-policy-unchecked", Severity: diag.Warning,
	Doc: `knvet cannot tell what a policy, constraint or quota would say to an object.

The verdict depends on the caller, a call to another server, or an object that
is not available, so the object counts as unchecked. Add what is missing as local
config or in a snapshot, or ask the cluster with a server-side dry run. This is
also reported for a local-config policy that is invalid or has no binding.`,
	Example: example.Example{Diff: examplePolicy + `
   - expression: object.spec.replicas >= 2 || 'testers' in request.userInfo.groups
 ---` + example.Deployment + `
+  replicas: 2`},
	Check: checkAdmissionPolicyUnchecked,
})

func checkAdmissionPolicyUnchecked(p *analysis.Pass) {
	for _, f := range p.Admission {
		if f.Plugin != plugin.Kyverno && (f.Outcome == plugin.Unchecked || f.Outcome == plugin.Ineffective) {
			p.ReportAdmission(f)
		}
	}
}
