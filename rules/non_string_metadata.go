package rules

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/finding"
	"github.com/knvet/knvet/internal/known"
	"github.com/knvet/knvet/internal/settings"
	"github.com/knvet/knvet/internal/tree"
)

var _ = register(Rule{
	ID: "non-string-metadata", Code: "KNV1054", Severity: Error, Stops: WholePackage, Preempts: true,
	Doc: `The value of a label or annotation is not a string.

YAML reads a bare true, 8080 or 1.10 as a boolean or a number, and an empty
value as null. Put the value in quotes. With an unquoted local-config: true the
object is not even left out of the apply.`,
	Example: Example{Diff: exampleConfigMap + `
   labels:
-    version: 1.10
+    version: "1.10"`},
	Check: checkNonStringMetadata,
})

func checkNonStringMetadata(p *Pass) {
	for _, object := range p.All {
		if object.Is(known.Kptfile) || object.Local && p.Applier == settings.Server {
			continue
		}
		for _, key := range []string{"annotations", "labels"} {
			for _, entry := range object.Metadata.Get(key).Fields() {
				kind := entry.Kind()
				// Config Sync drops local config unless an annotation is a boolean or a number.
				dropped := object.Local && (key == "labels" || kind == tree.Null || kind >= tree.List)
				if kind == tree.String || dropped || kind == tree.Null && p.Applier == settings.Server {
					continue
				}
				f := Finding{
					Path:    finding.At("metadata", key, entry.Key),
					Message: fmt.Sprintf("the %s %s is %s, not a string", strings.TrimSuffix(key, "s"), entry.Key, kind),
					Help:    "put the value in quotes", Fix: quoting(&entry),
				}
				if kind == tree.Null {
					f.Help = `write "" for an empty value, or delete the key`
				}
				p.Report(object, f)
			}
		}
	}
}
