package rules

import (
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "kyverno-policy-unchecked", Severity: diag.Warning,
	Doc: `An enforced Kyverno policy matches objects, and knvet does not evaluate it.

The policy may refuse them, so they count as unchecked. A policy that only
audits, or that matches nothing, is not reported. Run kyverno apply on the
rendered manifests, or ask the cluster with a server-side dry run.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: `
 apiVersion: kyverno.io/v1
 kind: ClusterPolicy
 metadata:
   name: owners
 spec:
   rules:
   - name: owner
     match:
       any:
       - resources: {kinds: [ConfigMap]}
     validate:
-      failureAction: Enforce
+      failureAction: Audit
       pattern:
         metadata:
           labels: {owner: "?*"}
 ---` + example.ConfigMap},
	Check: checkKyvernoPolicyUnchecked,
})

func checkKyvernoPolicyUnchecked(p *analysis.Pass) {
	for _, f := range p.Admission {
		if f.Plugin == plugin.Kyverno {
			p.ReportAdmission(f)
		}
	}
}
