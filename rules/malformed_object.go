package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/finding"
	"github.com/knvet/knvet/internal/manifest"
	"github.com/knvet/knvet/internal/tree"
)

var _ = register(Rule{
	ID: "malformed-object", Code: "KNV2010", Severity: Error, Stops: WholePackage, Preempts: true,
	Doc: `An object has no apiVersion, or its labels or annotations are not a map.

The applier cannot tell what the object is, or cannot add its own marks to it.
Give the apiVersion, and write labels and annotations as key: value pairs.`,
	Example: Example{Diff: exampleConfigMap + `
   labels:
-  - app: web
+    app: web`},
	Check: checkMalformedObject,
})

func checkMalformedObject(p *Pass) {
	for _, defect := range p.Defects {
		if defect.Cause == manifest.NoAPIVersion {
			p.ReportDocument(defect.Doc, Finding{
				At: defect.At, Message: "this object has no apiVersion",
				Help: "add one beside kind, such as apiVersion: apps/v1, and mind its capital V",
			})
		}
	}
	for _, object := range p.Declared {
		for _, key := range []string{"labels", "annotations"} {
			if node := object.Metadata.Get(key); node.IsSet() && node.Kind() != tree.Map {
				p.Report(object, Finding{
					Path:    finding.At("metadata", key),
					Message: fmt.Sprintf("metadata.%s is %s, not a map", key, node.Kind()),
					Help:    "write each as key: value, with a space after the colon and no dash before it",
				})
			}
		}
	}
}
