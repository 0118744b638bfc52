package rules

import (
	"path"

	"github.com/knvet/knvet/internal/kube/known"
)

var _ = register(Rule{
	ID: "namespace-without-directory", Code: "KNV1019", Severity: Error, For: HierarchyOnly, Stops: WholePackage,
	Doc: `A Namespace is declared directly in namespaces/.

Each Namespace needs a directory of its own name below that one.`,
	Example: Example{Diff: exampleRepo + moved("namespaces/shop.yaml", "namespaces/shop/namespace.yaml", exampleNamespace)},
	Check: func(p *Pass) {
		for _, namespace := range p.OfKind(known.Namespace) {
			if directoryName(namespace) == known.NamespacesDir {
				p.Report(namespace, Finding{
					Path: atKind, Message: namespace.String() + " is directly in a directory called namespaces",
					Help: "move it to " + path.Join(namespace.Doc.File.Dir(), namespace.Name) + "/",
				})
			}
		}
	},
})

const exampleNamespace = `
 apiVersion: v1
 kind: Namespace
 metadata:
   name: shop`
