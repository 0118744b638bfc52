package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
)

var _ = analysis.Register(analysis.Rule{
	ID: "non-string-metadata", Code: "KNV1054", Severity: diag.Error, Blocks: diag.BlocksSync, Preempts: true,
	Doc: `The value of a label or annotation is not a string.

YAML reads a bare true, 8080 or 1.10 as a boolean or a number, and an empty
value as null. Put the value in quotes. With an unquoted local-config: true the
object is not even left out of the apply.`,
	Example: example.Example{Diff: example.ConfigMap + `
   labels:
-    version: 1.10
+    version: "1.10"`},
	Check: checkNonStringMetadata,
})

func checkNonStringMetadata(p *analysis.Pass) {
	for _, object := range p.All {
		if object.Is(known.Kptfile) || object.Local && (p.Applier.LocalConfig == applier.LocalConfigIgnored || object.Doc.IsList || object.Doc.Rendered) {
			continue
		}
		for _, key := range []string{"annotations", "labels"} {
			for _, entry := range object.Metadata.Get(key).Fields() {
				kind := entry.Kind()
				// Config Sync drops local config unless it cannot read the annotations.
				dropped := object.Local && (key == "labels" || kind == tree.Null)
				dropsNull := slices.Contains(p.Applier.DropsNullIn, key)
				if kind == tree.String || dropped || kind == tree.Null && dropsNull {
					continue
				}
				f := diag.Finding{
					Path:    diag.At("metadata", key, entry.Key),
					Message: fmt.Sprintf("the %s %s is %s, not a string", strings.TrimSuffix(key, "s"), entry.Key, kind),
					Help:    "put the value in quotes", Fix: quoting(&entry),
				}
				switch kind {
				case tree.Null:
					f.Help = `write "" for an empty value, or delete the key`
				case tree.List, tree.Map:
					f.Help = "put the value in quotes, or write | after the colon to keep the lines below as text"
				}
				if key == "labels" {
					f = p.Applier.Effect(applier.NonStringLabel).Of(f)
				}
				p.Report(object, f)
			}
		}
	}
}
