package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "wrong-type", Code: "KNV1067", Aliases: diag.Codes("KNV2009"), Severity: diag.Error, Blocks: diag.BlocksObject, Yields: true,
	Doc: `A value is not of its field's type.

Most often a string is written bare and YAML reads it as a number or a boolean.
kubectl and Config Sync also read yes, no, on and off as booleans, while kpt
reads them as strings. Quote strings, and write booleans as true or false.`,
	Example: example.Example{Diff: example.ConfigMap + `
 data:
-  country: NO
+  country: "NO"`},
	Check: analysis.ServerFaults(apiserver.WrongType),
})
