package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

// The report stage raises it, once it knows what each suppression hid.
var _ = analysis.Register(analysis.Rule{
	ID: analysis.UnusedSuppression, Severity: diag.Warning,
	Doc: `A knvet/ignore annotation or an ignore entry hides nothing.

The fault has been fixed, or the name is misspelt. Left there, it would hide
the next such fault. Delete it.`,
	Example: example.Example{Diff: example.ConfigMap + `
-  annotations:
-    knvet/ignore: KNV1052`},
})
