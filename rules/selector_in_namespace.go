package rules

import (
	"fmt"
	"path"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "selector-in-namespace", Code: "KNV1038", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `A NamespaceSelector is in a namespace directory.

It chooses among the namespaces below its directory, so it belongs in an
abstract one. Move it up.`,
	Example: example.Example{Diff: example.Hierarchy + example.Moved("namespaces/shop/prod.yaml", "namespaces/prod.yaml", example.NamespaceSelector)},
	Check: func(p *analysis.Pass) {
		for _, selector := range p.OfKind(known.NamespaceSelector) {
			dir := selector.Doc.File.Dir()
			if on := onAny(configsync.TreeOf(p.Sync).Declared(dir)); on != "" {
				p.Report(selector, diag.Finding{
					Path: diag.AtKind, On: on, Help: "move it up to " + path.Dir(dir) + "/",
					Message: fmt.Sprintf("%s is in %s, which declares a Namespace and so has none below to select", selector, dir),
				})
			}
		}
	},
})
