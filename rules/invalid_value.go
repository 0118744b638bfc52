package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "invalid-value", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject, Yields: true,
	Doc: `The API server's validation refuses the object.

A required field is missing, a value is out of range, two fields contradict
each other, or a rule of the CRD fails. knvet runs the server's own code, so
the finding is the server's answer, with the field as the manifest spells it.`,
	Example: example.Example{Diff: example.Deployment + `
         resources:
-          requests: {cpu: 250}
+          requests: {cpu: 250m}
           limits: {cpu: 1}`},
	Check: analysis.ServerFaults(apiserver.Invalid),
})
