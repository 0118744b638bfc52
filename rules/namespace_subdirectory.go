package rules

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "namespace-subdirectory", Code: "KNV1003", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `A namespace directory has a subdirectory with objects in it.

A directory that declares a Namespace is a leaf of the hierarchy. Move the
objects up into it, or move the subdirectory beside it.`,
	Example: example.Example{Diff: example.Hierarchy + example.Moved("namespaces/shop/config/app.yaml", "namespaces/shop/app.yaml", example.ConfigMap)},
	Check:   checkNamespaceSubdirectory,
})

func checkNamespaceSubdirectory(p *analysis.Pass) {
	for object := range p.Selected() {
		dir := object.Doc.File.Dir()
		parent := configsync.TreeOf(p.Sync).Enclosing(dir)
		if on := onAny(configsync.TreeOf(p.Sync).Declared(parent)).And(object.On); on != "" &&
			!object.Is(known.NamespaceSelector) {
			child, _, _ := strings.Cut(strings.TrimPrefix(dir, parent+"/"), "/")
			p.Report(object, diag.Finding{
				On: on, Group: parent + "/" + child,
				Message: fmt.Sprintf("%s declares a Namespace, so it may not have the subdirectory %s", parent, child),
				Help:    "move the objects up into " + parent + ", or move the subdirectory out of it",
			})
		}
	}
}
