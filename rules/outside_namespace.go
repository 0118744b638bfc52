package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

var _ = analysis.Register(analysis.Rule{
	ID: "outside-namespace", Code: "KNV1058", Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `An object lies outside the namespace that the package is applied to.

A RepoSync may manage only objects in its own namespace: no cluster-scoped one,
not even its own Namespace. kpt and kubectl with -n refuse an object that names
another namespace. Delete the field, or move the object to a root source.`,
	Example: example.Example{Args: "--namespace shop", Diff: example.ConfigMap + `
-  namespace: cart`},
	Check: checkOutsideNamespace,
})

func checkOutsideNamespace(p *analysis.Pass) {
	own := p.Settings.Namespace
	if own == "" || p.Applier.AllowsOtherNamespaces {
		return
	}
	for object := range p.Selected() {
		switch {
		case selectsClusters(p, object) || object.Is(known.Repo) || object.Is(known.HierarchyConfig):
		case p.Applier.Is(applier.Kpt) && object.Is(known.ResourceGroup):
			// The inventory may live anywhere.
		case object.Scope == catalog.ClusterScoped && configsync.IsRepoSync(p.Sync):
			p.Report(object, diag.Finding{
				Path: diag.AtKind, Help: "move it to the source of a RootSync",
				Message: fmt.Sprintf("%s is cluster-scoped, and a RepoSync manages only objects in its namespace, %s", object.Kind, own),
			})
		case object.Scope != catalog.ClusterScoped && object.Namespace != "" && object.Namespace != own:
			p.Report(object, diag.Finding{
				Path: diag.AtNamespace, Help: "delete this field or set it to " + own + ", or move the object to another package",
				Message: fmt.Sprintf("%s is in namespace %s, but the package is applied to %s", object, object.Namespace, own),
			})
		}
	}
}
