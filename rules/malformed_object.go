package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

var _ = analysis.Register(analysis.Rule{
	ID: "malformed-object", Code: "KNV2010", MoreAliases: diag.Codes("KNV2001"), Severity: diag.Error, Blocks: diag.BlocksSync, Preempts: true,
	Doc: `An object lacks its apiVersion, or its labels or annotations are not a map.

The applier cannot tell what the object is, or cannot add its own marks to it.
Give the apiVersion, and write labels and annotations as key: value pairs.`,
	Example: example.Example{Diff: example.ConfigMap + `
   labels:
-  - app: web
+    app: web`},
	Check: checkMalformedObject,
})

func checkMalformedObject(p *analysis.Pass) {
	for _, defect := range p.Defects {
		if defect.Cause == manifest.NoAPIVersion {
			p.ReportDocument(defect.Doc, withoutAPIVersion(defect))
		}
	}
	for _, object := range p.Declared {
		for _, key := range []string{"labels", "annotations"} {
			if node := object.Metadata.Get(key); node.IsSet() && node.Kind() != tree.Map {
				p.Report(object, diag.Finding{
					Path:    diag.At("metadata", key),
					Message: fmt.Sprintf("metadata.%s is %s, not a map", key, node.Kind()),
					Help:    "write each as key: value, with a space after the colon and no dash before it",
				})
			}
		}
	}
}

func withoutAPIVersion(defect manifest.Defect) diag.Finding {
	if !defect.Doc.IsList {
		root, _, _ := tree.Parse(defect.Doc.Data, tree.YAML11)
		if written := root.Get("apiVersion"); written.IsSet() && written.Kind() != tree.String {
			return diag.Finding{
				At: written.Start, Aliases: diag.Codes("KNV2001"),
				Message: "apiVersion is " + written.Kind().String() + ", not a string", Help: "write it as v1, or as GROUP/VERSION such as apps/v1",
			}
		}
	}
	return diag.Finding{
		At:      defect.At,
		Message: "this object has no apiVersion",
		Help:    "add one beside kind, such as apiVersion: apps/v1, and mind its capital V",
	}
}
