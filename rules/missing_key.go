package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/reference"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "missing-key", Severity: diag.Warning, Blocks: diag.BlocksObject,
	Doc: `A field names a key, port or listener that its object does not have.

The Secret, ConfigMap, Service or Gateway is in the repository, or is made from
something that is, and all its keys, ports or listeners are known. A Pod then does
not start, a subPath mounts an empty directory, or a route gets no traffic. It is
an error where a HelmRelease takes its values from a key that a ConfigMap lacks.`,
	Example: example.Example{Diff: example.Deployment + `
         env:
         - name: COLOUR
           valueFrom:
-            configMapKeyRef: {name: theme, key: color}
+            configMapKeyRef: {name: theme, key: colour}
 ---
 apiVersion: v1
 kind: ConfigMap
 metadata:
   name: theme
 data:
   colour: blue`},
	Check: referenceCheck(reference.MissingParts),
})
