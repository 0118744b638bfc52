package rules

import "github.com/knvet/knvet/internal/check/apiserver"

var _ = register(Rule{
	ID: "refused-update", Code: "KNV2009", Severity: Error, Stops: OneObject, Yields: true,
	Doc: `The API server would refuse to change the live object so.

A field is immutable, a CRD's transition rule forbids the change, or the result
is invalid together with what the live object keeps. knvet merges the manifest
as the applier would, and runs the server's own update validation. Restore the
value, or delete and recreate the object. This needs a snapshot.`,
	Example: Example{Diff: exampleShopConfigMap + `
 immutable: true
 data:
-  mode: fast
+  mode: safe` + exampleSnapshot + exampleLiveConfigMap + `
   immutable: true
   data:
     mode: safe`},
	Check: passOn(apiserver.Frozen),
})
