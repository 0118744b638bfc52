package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

var _ = analysis.Register(analysis.Rule{
	ID: "list-item-namespace", Severity: diag.Error, Requires: analysis.Kpt, Blocks: diag.BlocksSync,
	Doc: `A namespaced item of a List names no namespace.

kpt gives objects the default namespace before it unwraps Lists, so their items
get none, and it stops with "namespace is required". Set the namespace, or make
each item a document of its own.`,
	Example: example.Example{Diff: `
 apiVersion: v1
 kind: List
 items:
 - apiVersion: v1
   kind: ServiceAccount
   metadata:
     name: web
+    namespace: shop` + example.Kptfile},
	Check: func(p *analysis.Pass) {
		for object := range p.Applied() {
			if object.Doc.IsList && object.Scope == catalog.Namespaced && object.Namespace == "" && object.Doc.File.Absolute != "" {
				p.Report(object, diag.Finding{
					Path: diag.AtNamespace, Message: object.String() + " has no namespace, and kpt gives none to the items of a List",
					Help: "set metadata.namespace, or make the item a document of its own",
				})
			}
		}
	},
})
