package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
)

var _ = register(Rule{
	ID: "outside-namespace", Code: "KNV1058", Severity: Error, Stops: WholePackage,
	Doc: `An object lies outside the namespace that the package is applied to.

A RepoSync may manage only objects in its own namespace: no cluster-scoped one,
not even its own Namespace. kpt and kubectl with -n refuse an object that names
another namespace. Delete the field, or move the object to a root source.`,
	Example: Example{Args: "--namespace shop", Diff: exampleConfigMap + `
-  namespace: cart`},
	Check: checkOutsideNamespace,
})

func checkOutsideNamespace(p *Pass) {
	own := p.Settings.Namespace
	if own == "" {
		return
	}
	for object := range p.Selected() {
		switch {
		case selectsClusters(p, object) || object.Is(known.Repo) || object.Is(known.HierarchyConfig):
		case p.Applier == settings.Kpt && object.Is(known.ResourceGroup):
			// The inventory may live anywhere.
		case object.Scope == catalog.ClusterScoped && p.IsRepoSync():
			p.Report(object, Finding{
				Path: atKind, Help: "move it to the source of a RootSync",
				Message: fmt.Sprintf("%s is cluster-scoped, and a RepoSync manages only objects in its namespace, %s", object.Kind, own),
			})
		case object.Scope != catalog.ClusterScoped && object.Namespace != "" && object.Namespace != own:
			p.Report(object, Finding{
				Path: atNamespace, Help: "delete this field or set it to " + own + ", or move the object to another package",
				Message: fmt.Sprintf("%s is in namespace %s, but the package is applied to %s", object, object.Namespace, own),
			})
		}
	}
}
