package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "ineffective-change", Severity: diag.Warning, Yields: true,
	Doc: `The apply succeeds, but the live object would not become what the manifest says.

knvet merges the manifest as the applier would, and compares the result with a
new object made from it. A key that leaves a Secret's stringData stays in its
data. Client-side apply loses one of two ports that share a number. A
serviceAccountName that is deleted comes back from its deprecated twin. What the
server chose, and what another manager owns, is left alone. This needs a snapshot or --base.`,
	Example: example.Example{Args: "--applier server", Diff: `
 apiVersion: v1
 kind: Secret
 metadata: {name: login, namespace: shop}
 stringData:
   new-token: placeholder` + example.Snapshot + `
 - apiVersion: v1
   kind: Secret
   metadata:
     name: login
     namespace: shop
     managedFields:
     - {manager: kubectl, operation: Apply, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:stringData": {"f:old-token": {}}}}
   type: Opaque
-  data: {old-token: ""}`},
	Check: analysis.ServerFaults(apiserver.Ineffective),
})
