package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = register(Rule{
	ID: "cluster-scoped-namespace", Code: "KNV1052", MoreAliases: codes("KNV1039"), Severity: Error, Stops: WholePackage,
	Doc: `A cluster-scoped object has a namespace.

Helm and kubectl let this pass, so charts ship with it, but kpt and Config Sync
refuse the whole package. Delete the field; it has no meaning on such an object.
In a hierarchy, an object also gets a namespace from its directory.`,
	Example: Example{Diff: `
 apiVersion: rbac.authorization.k8s.io/v1
 kind: ClusterRole
 metadata:
   name: reader
-  namespace: shop`},
	Check: checkClusterScopedNamespace,
})

func checkClusterScopedNamespace(p *Pass) {
	for object := range p.Selected() {
		if !isWronglyNamespaced(p, object) || p.IsRepoSync() || contradictsDirectory(p, object) {
			continue
		}
		f := Finding{Path: atNamespace, Message: object.Kind + " is cluster-scoped and takes no namespace", Help: "delete this field", Fix: removal}
		if implied := p.Tree.Implied(object); implied != "" {
			f = Finding{
				Path: atKind, Aliases: append(codes("KNV1039"), olderPlacementCodes(object)...),
				Message: fmt.Sprintf("%s is cluster-scoped, but its directory gives it the namespace %s", object.Kind, implied),
				Help:    "move it to " + homeDirectory(object) + "/",
			}
		}
		if p.Applier == settings.Server {
			f.Severity = Warning
		}
		p.Report(object, f)
	}
}

// isWronglyNamespaced leaves out the kinds that Config Sync drops before it looks at scopes.
func isWronglyNamespaced(p *Pass, o *target.Object) bool {
	return o.Scope == catalog.ClusterScoped && (o.Namespace != "" || p.Tree.Implied(o) != "") && !selectsClusters(p, o)
}

func selectsClusters(p *Pass, o *target.Object) bool {
	return p.Applier == settings.ConfigSync && (o.Is(known.Cluster) || o.Is(known.ClusterSelector))
}
