package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "server-warning", Severity: diag.Warning, Yields: true,
	Doc: `The API server would accept the object with a warning of its own.

kubectl prints these, but Config Sync and most pipelines hide them. They tell of
deprecated fields and labels, and of values that do not do what they seem to.`,
	Example: example.Example{Diff: example.Deployment + `
         resources:
-          requests: {memory: 128m}
+          requests: {memory: 128Mi}`},
	Check: analysis.ServerFaults(apiserver.Advice),
})
