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
	ID: "several-namespaces", Code: "KNV1030", Aliases: diag.Codes("KNV2012"), Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `A directory declares more than one Namespace for the same cluster.

A namespace directory stands for one Namespace. Merge the two, or give them
cluster selectors that do not overlap.`,
	Example: example.Example{Diff: example.Hierarchy + `
== namespaces/shop/other.yaml` + example.Removed(example.Namespace)},
	Check: checkSeveralNamespaces,
})

func checkSeveralNamespaces(p *analysis.Pass) {
	taken := map[string]clusterset.Set{}
	for _, namespace := range p.OfKind(known.Namespace) {
		dir := namespace.Doc.File.Dir()
		if namespace.PlacementUnknown || len(configsync.TreeOf(p.Sync).Declared(dir)) < 2 {
			continue
		}
		if on := taken[dir].And(namespace.On); on != "" {
			p.Report(namespace, diag.Finding{
				Path: diag.AtKind, On: on, Message: dir + " already declares a Namespace",
				Help: "merge the two, move this one to a directory of its own, or select them for different clusters",
			})
		}
		taken[dir] = taken[dir].Or(namespace.On)
	}
}
