package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "wrong-directory", Code: "KNV1039", MoreAliases: diag.Codes("KNV1024", "KNV1033", "KNV9998"), Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `An object is under the wrong top directory of a hierarchy.

Repo and HierarchyConfig go in system/; Cluster and ClusterSelector in
clusterregistry/; Namespaces, NamespaceSelectors and namespaced kinds in
namespaces/; and other cluster-scoped kinds in cluster/.`,
	Example: example.Example{Diff: example.Hierarchy + example.Moved("cluster/app.yaml", "namespaces/shop/app.yaml", example.ConfigMap)},
	Check:   checkWrongDirectory,
})

func checkWrongDirectory(p *analysis.Pass) {
	for object := range p.Selected() {
		top, home := configsync.TopDir(object.Doc.File), homeDirectory(object)
		// The rules on namespaces have said it already.
		said := object.Is(known.Namespace) && isInOtherDirectory(object) ||
			configsync.TreeOf(p.Sync).Implied(object) != "" && isWronglyNamespaced(p, object) && !contradictsDirectory(p, object)
		if top == home || said || object.Is(known.Sync) || home == "" && (top == known.ClusterDir || top == known.NamespacesDir) {
			continue
		}
		f := diag.Finding{
			Path: diag.AtKind, Aliases: olderPlacementCodes(object),
			Message: fmt.Sprintf("%s does not belong under %s/", object.Kind, top), Help: "move it under " + home + "/",
		}
		if home == "" {
			f.Aliases, f.Help = append(f.Aliases, "KNV9998"), "move it under cluster/ if it is cluster-scoped, and otherwise under namespaces/"
		}
		p.Report(object, f)
	}
}
