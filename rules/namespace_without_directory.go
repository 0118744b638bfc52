package rules

import (
	"path"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "namespace-without-directory", Code: "KNV1019", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `A Namespace is declared directly in namespaces/.

Each Namespace needs a directory of its own name below that one.`,
	Example: example.Example{Diff: example.Repo + example.Moved("namespaces/shop.yaml", "namespaces/shop/namespace.yaml", example.Namespace)},
	Check: func(p *analysis.Pass) {
		for _, namespace := range p.OfKind(known.Namespace) {
			if directoryName(namespace) == known.NamespacesDir {
				p.Report(namespace, diag.Finding{
					Path: diag.AtKind, Message: namespace.String() + " is directly in a directory called namespaces",
					Help: "move it to " + path.Join(namespace.Doc.File.Dir(), namespace.Name) + "/",
				})
			}
		}
	},
})
