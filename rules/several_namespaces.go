package rules

import (
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = register(Rule{
	ID: "several-namespaces", Code: "KNV1030", Aliases: codes("KNV2012"), Severity: Error, For: HierarchyOnly, Stops: WholePackage,
	Doc: `A directory declares more than one Namespace for the same cluster.

A namespace directory stands for one Namespace. Merge the two, or give them
cluster selectors that do not overlap.`,
	Example: Example{Diff: exampleHierarchy + `
== namespaces/shop/other.yaml` + removed(exampleNamespace)},
	Check: checkSeveralNamespaces,
})

func checkSeveralNamespaces(p *Pass) {
	taken := map[string]target.ClusterSet{}
	for _, namespace := range p.OfKind(known.Namespace) {
		dir := namespace.Doc.File.Dir()
		if namespace.Unsure || len(p.Tree.Declared(dir)) < 2 {
			continue
		}
		if on := taken[dir].And(namespace.On); on != "" {
			p.Report(namespace, Finding{
				Path: atKind, On: on, Message: dir + " already declares a Namespace",
				Help: "merge the two, move this one to a directory of its own, or select them for different clusters",
			})
		}
		taken[dir] = taken[dir].Or(namespace.On)
	}
}
