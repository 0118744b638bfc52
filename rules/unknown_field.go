package rules

import "github.com/knvet/knvet/internal/check/apiserver"

var _ = register(Rule{
	ID: "unknown-field", Code: "KNV1067", Aliases: codes("KNV2009"), Severity: Error, Stops: OneObject, Yields: true,
	Doc: `An object has a field that its kind does not have.

The server answers "field not declared in schema" or "unknown field". The field
is misspelt, indented to the wrong level, or newer than the cluster's release
or the installed CRD. The finding says which.`,
	Example: Example{Diff: exampleDeployment + `
-        imagePulPolicy: Always
+        imagePullPolicy: Always`},
	Check: passOn(apiserver.UnknownField),
})
