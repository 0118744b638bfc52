package rules

import (
	"fmt"
	"iter"

	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = register(Rule{
	ID: "malformed-dependency", Code: "KNV2009", Severity: Error, For: KptAndConfigSync, Stops: WholePackage,
	Doc: `A depends-on or apply-time-mutation annotation does not parse, or repeats an entry.

depends-on is a comma-separated list of GROUP/KIND/NAME or
GROUP/namespaces/NAMESPACE/KIND/NAME. The core group is empty, and there is no
version. apply-time-mutation is a YAML list, written as a string.`,
	Example: Example{Diff: exampleShopConfigMap + `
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

func checkMalformedDependency(p *Pass) {
	at := atAnnotations.Key(depends.On)
	for object, wishes := range p.wishes() {
		for _, entry := range wishes.Malformed {
			f := Finding{
				Path: at, Message: fmt.Sprintf("depends-on has the malformed entry %q", entry),
				Help: "write GROUP/KIND/NAME or GROUP/namespaces/NAMESPACE/KIND/NAME, with no version; the core group is empty, as in /namespaces/shop/ConfigMap/settings",
			}
			if entry == "" {
				f.Message, f.Help = "depends-on has an empty entry", "delete the stray comma, or the annotation if it is empty"
			}
			p.Report(object, f)
		}
		for _, entry := range wishes.Repeated {
			p.Report(object, Finding{Path: at, Message: fmt.Sprintf("depends-on repeats the entry %q", entry), Help: "delete the duplicate"})
		}
		if wishes.BadMutation != nil {
			p.Report(object, Finding{
				Path: atAnnotations.Key(depends.Mutation), Message: "apply-time-mutation is not a YAML list of substitutions: " + wishes.BadMutation.Error(),
				Help: "start each substitution with a dash, and give it a sourceRef with kind and name, a sourcePath and a targetPath",
			})
		}
	}
}

// wishes yields the applied objects that have an ordering annotation, in the package's order.
func (p *Pass) wishes() iter.Seq2[*target.Object, *depends.Wishes] {
	return func(yield func(*target.Object, *depends.Wishes) bool) {
		all := p.Plan().Wishes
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
