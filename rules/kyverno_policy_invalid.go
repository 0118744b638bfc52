package rules

import (
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "kyverno-policy-invalid", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `Kyverno refuses a policy or its update.

Its webhook checks a policy's rules, filters, variables and CEL, and keeps most
of a generate rule from changing. knvet holds no object to a faulty policy, so
correct it first.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: example.KyvernoRule + `
       deny:
         conditions:
           all:
-          - {key: "{{ request.object.metadata.name }}", operator: Is, value: test-*}
+          - {key: "{{ request.object.metadata.name }}", operator: Equals, value: test-*}`},
	Check: analysis.Denials(plugin.KyvernoPolicy),
})
