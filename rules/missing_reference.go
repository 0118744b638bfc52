package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/reference"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "missing-reference", Severity: diag.Warning, Yields: true,
	Doc: `A field names an object that nothing provides, and there is evidence of a mistake.

The object is applied and then cannot work: a Pod does not start, a route has no
backend, or Flux finds no source. Operators and people also create objects, so an
absence alone is not reported. Evidence is a near miss, such as a like name, the
same name in another namespace or a file that no sync applies; a change that
removes the object; a snapshot that lacks it; or that Flux cannot go on without it.

Correct the reference, or declare the object. If something outside the repository
creates it, mark the reference as optional where it can be, or ignore the finding.`,
	Example: example.Example{Diff: example.Deployment + `
       imagePullSecrets:
-      - name: registry-logins
+      - name: registry-login
 ---
 apiVersion: v1
 kind: Secret
 metadata:
   name: registry-login`},
	Check: referenceCheck(reference.Missing),
})
