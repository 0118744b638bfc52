package rules

import (
	"fmt"
	"path"

	"github.com/knvet/knvet/internal/kube/known"
)

var _ = register(Rule{
	ID: "selector-in-namespace", Code: "KNV1038", Severity: Error, For: HierarchyOnly, Stops: WholePackage,
	Doc: `A NamespaceSelector is in a namespace directory.

It chooses among the namespaces below its directory, so it belongs in an
abstract one. Move it up.`,
	Example: Example{Diff: exampleHierarchy + moved("namespaces/shop/prod.yaml", "namespaces/prod.yaml", exampleNamespaceSelector)},
	Check: func(p *Pass) {
		for _, selector := range p.OfKind(known.NamespaceSelector) {
			dir := selector.Doc.File.Dir()
			if on := onAny(p.Tree.Declared(dir)); on != "" {
				p.Report(selector, Finding{
					Path: atKind, On: on, Help: "move it up to " + path.Dir(dir) + "/",
					Message: fmt.Sprintf("%s is in %s, which declares a Namespace and so has none below to select", selector, dir),
				})
			}
		}
	},
})
