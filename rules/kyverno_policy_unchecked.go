package rules

import (
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "kyverno-policy-unchecked", Severity: diag.Warning,
	Doc: `knvet cannot tell what an enforced Kyverno policy would say to an object.

The verdict depends on the caller, a registry, another server, or an object
that is not available, so the object counts as unchecked. Add what is missing as
local config or in a snapshot, or ask the cluster with a server-side dry run.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: example.KyvernoRule + `
       deny:
         conditions:
           all:
           - {key: "{{ freeze.data.active }}", operator: Equals, value: "true"}
     context:
     - name: freeze
       configMap: {name: freeze, namespace: shop}
 ---
 apiVersion: v1
 kind: ConfigMap
 metadata:
-  name: frozen
+  name: freeze
   namespace: shop
 data:
   active: "false"`},
	Check: checkKyvernoPolicyUnchecked,
})

func checkKyvernoPolicyUnchecked(p *analysis.Pass) {
	for _, f := range p.Admission {
		if f.Plugin == plugin.Kyverno && f.Outcome == plugin.Unchecked {
			p.ReportAdmission(f)
		}
	}
}
