package rules

import "github.com/knvet/knvet/internal/check/apiserver"

var _ = register(Rule{
	ID: "server-warning", Severity: Warning, Yields: true,
	Doc: `The API server would accept the object with a warning of its own.

kubectl prints these, but Config Sync and most pipelines hide them. They tell of
deprecated fields and labels, and of values that do not do what they seem to.`,
	Example: Example{Diff: exampleDeployment + `
         resources:
-          requests: {memory: 128m}
+          requests: {memory: 128Mi}`},
	Check: passOn(apiserver.Advice),
})
