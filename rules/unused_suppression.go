package rules

// UnusedSuppression is reported by the engine, once it knows what each suppression hid.
var UnusedSuppression = register(Rule{
	ID: "unused-suppression", Severity: Warning,
	Doc: `A knvet/ignore annotation or an ignore entry hides nothing.

The fault has been mended, or the name is misspelt. Left there, it would hide
the next such fault. Delete it.`,
	Example: Example{Diff: exampleConfigMap + `
-  annotations:
-    knvet/ignore: KNV1052`},
})
