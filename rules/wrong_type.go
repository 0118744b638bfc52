package rules

import "github.com/knvet/knvet/internal/check/apiserver"

var _ = register(Rule{
	ID: "wrong-type", Code: "KNV1067", Aliases: codes("KNV2009"), Severity: Error, Stops: OneObject, Yields: true,
	Doc: `A value is not of its field's type.

Most often a string is written bare and YAML reads it as a number or a boolean.
kubectl and Config Sync also read yes, no, on and off as booleans, while kpt
reads them as strings. Quote strings, and write booleans as true or false.`,
	Example: Example{Diff: exampleConfigMap + `
 data:
-  country: NO
+  country: "NO"`},
	Check: passOn(apiserver.WrongType),
})
