package rules

import (
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = register(Rule{
	ID: "no-namespace-below", Code: "KNV1044", Severity: Error, For: HierarchyOnly, Stops: WholePackage,
	Doc: `A directory under namespaces/ holds objects, and no Namespace is in or below it.

The objects would go nowhere. Declare the Namespace. If the Namespaces below
are selected for some clusters only, select these objects for the same ones.`,
	Example: Example{Diff: exampleRepo + `
== namespaces/shop/app.yaml` + exampleConfigMap + `
== namespaces/shop/namespace.yaml` + added(exampleNamespace)},
	Check: checkNoNamespaceBelow,
})

func checkNoNamespaceBelow(p *Pass) {
	served, missed := map[string]target.ClusterSet{}, p.MayHaveMissed(known.Namespace.Kind)
	for object := range p.Selected() {
		dir := object.Doc.File.Dir()
		if missed || !isInherited(p, object) {
			continue
		}
		if _, done := served[dir]; !done {
			// Under a namespace directory, the fault is that of the subdirectory.
			served[dir] = onAny(p.Tree.Below(dir)).Or(onAny(p.Tree.Declared(p.Tree.Enclosing(dir))))
		}
		f := Finding{
			On: object.On.Without(served[dir]), Group: dir, Absence: true,
			Message: dir + " holds objects, but no Namespace is in or below it", Help: "declare a Namespace there, or move the objects to a directory that has one",
		}
		if served[dir] != "" {
			f.Message += " on some clusters"
			f.Help = "give the objects the same cluster selector as their Namespaces"
		}
		if f.On != "" && (served[dir] == "" || !object.Unsure) {
			p.Report(object, f)
		}
	}
}
