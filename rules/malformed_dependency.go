package rules

import (
	"fmt"
	"iter"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "malformed-dependency", Code: "KNV2009", Severity: diag.Error, Requires: analysis.Inventory, Blocks: diag.BlocksSync,
	Doc: `A depends-on or apply-time-mutation annotation does not parse, or repeats an entry.

depends-on is a comma-separated list of GROUP/KIND/NAME or
GROUP/namespaces/NAMESPACE/KIND/NAME. The core group is empty, and there is no
version. apply-time-mutation is a YAML list, written as a string.`,
	Example: example.Example{Diff: example.ShopConfigMap + `
   annotations:
-    config.kubernetes.io/depends-on: Namespace/shop
+    config.kubernetes.io/depends-on: /Namespace/shop
 ---
 apiVersion: v1
 kind: Namespace
 metadata:
   name: shop`},
	Check: checkMalformedDependency,
})

func checkMalformedDependency(p *analysis.Pass) {
	at := diag.AtAnnotations.Key(depends.On)
	for object, dependencies := range dependencies(p) {
		for _, entry := range dependencies.Malformed {
			f := diag.Finding{
				Path: at, Message: fmt.Sprintf("depends-on has the malformed entry %q", entry),
				Help: "write GROUP/KIND/NAME or GROUP/namespaces/NAMESPACE/KIND/NAME, with no version; the core group is empty, as in /namespaces/shop/ConfigMap/settings",
			}
			if entry == "" {
				f.Message, f.Help = "depends-on has an empty entry", "delete the stray comma, or the annotation if it is empty"
			}
			p.Report(object, f)
		}
		for _, entry := range dependencies.Repeated {
			p.Report(object, diag.Finding{
				Path:    at,
				Message: fmt.Sprintf("depends-on repeats the entry %q", entry),
				Help:    "delete the duplicate",
			})
		}
		if dependencies.BadMutation != nil {
			p.Report(object, diag.Finding{
				Path: diag.AtAnnotations.Key(depends.Mutation), Message: "apply-time-mutation is not a YAML list of substitutions: " + dependencies.BadMutation.Error(),
				Help: "start each substitution with a dash, and give it a sourceRef with kind and name, a sourcePath and a targetPath",
			})
		}
	}
}

// dependencies yields the applied objects that have an ordering annotation, in the package's order.
func dependencies(p *analysis.Pass) iter.Seq2[*target.Object, *depends.Dependencies] {
	return func(yield func(*target.Object, *depends.Dependencies) bool) {
		all := p.Plan().Dependencies
		if len(all) == 0 {
			return
		}
		for _, object := range p.Declared {
			if all[object] != nil && !yield(object, all[object]) {
				return
			}
		}
	}
}
