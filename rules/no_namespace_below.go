package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "no-namespace-below", Code: "KNV1044", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `A directory under namespaces/ holds objects, and no Namespace is in or below it.

The objects would go nowhere. Declare the Namespace. If the Namespaces below
are selected for some clusters only, select these objects for the same ones.`,
	Example: example.Example{Diff: example.Repo + `
== namespaces/shop/app.yaml` + example.ConfigMap + `
== namespaces/shop/namespace.yaml` + example.Added(example.Namespace)},
	Check: checkNoNamespaceBelow,
})

func checkNoNamespaceBelow(p *analysis.Pass) {
	served, missed := map[string]clusterset.Set{}, p.MayHaveMissed(known.Namespace.Kind)
	for object := range p.Selected() {
		dir := object.Doc.File.Dir()
		if missed || !isInherited(p, object) {
			continue
		}
		if _, done := served[dir]; !done {
			// Under a namespace directory, the fault is that of the subdirectory.
			tree := configsync.TreeOf(p.Sync)
			served[dir] = onAny(tree.Below(dir)).Or(onAny(tree.Declared(tree.Enclosing(dir))))
		}
		f := diag.Finding{
			On: object.On.Without(served[dir]), Group: dir, Absence: true,
			Message: dir + " holds objects, but no Namespace is in or below it", Help: "declare a Namespace there, or move the objects to a directory that has one",
		}
		if served[dir] != "" {
			f.Message += " on some clusters"
			f.Help = "give the objects the same cluster selector as their Namespaces"
		}
		if f.On != "" && (served[dir] == "" || !object.PlacementUnknown) {
			p.Report(object, f)
		}
	}
}
