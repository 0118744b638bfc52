package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "cluster-scoped-namespace", Code: "KNV1052", MoreAliases: diag.Codes("KNV1039"), Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `A cluster-scoped object has a namespace.

Helm and kubectl let this pass, so charts ship with it, but kpt and Config Sync
refuse the whole package. Delete the field; it has no meaning on such an object.
In a hierarchy, an object also gets a namespace from its directory.`,
	Example: example.Example{Diff: `
 apiVersion: rbac.authorization.k8s.io/v1
 kind: ClusterRole
 metadata:
   name: reader
-  namespace: shop`},
	Check: checkClusterScopedNamespace,
})

func checkClusterScopedNamespace(p *analysis.Pass) {
	for object := range p.Selected() {
		if !isWronglyNamespaced(p, object) || configsync.IsRepoSync(p.Sync) || contradictsDirectory(p, object) {
			continue
		}
		f := diag.Finding{
			Path:    diag.AtNamespace,
			Message: object.Kind + " is cluster-scoped and takes no namespace",
			Help:    "delete this field",
			Fix:     diag.Removal,
		}
		if implied := configsync.TreeOf(p.Sync).Implied(object); implied != "" {
			f = diag.Finding{
				Path: diag.AtKind, Aliases: append(diag.Codes("KNV1039"), olderPlacementCodes(object)...),
				Message: fmt.Sprintf("%s is cluster-scoped, but its directory gives it the namespace %s", object.Kind, implied),
				Help:    "move it to " + homeDirectory(object) + "/",
			}
		}
		if p.Applier.DropsStrayNamespace {
			if written := object.Doc.Written(); written != nil && written.Namespace == "" {
				// kustomize gives its namespace to every kind that it does not know, which does no harm.
				continue
			}
			f.Accepted = true
			if object.Doc.Rendered && p.Declaration.Searched {
				// Charts and kustomize set it on many objects, and it does no harm here.
				f.Group = string(p.Applier.Name)
			}
		} else if p.Assumed {
			f.Doubts = f.Doubts.With(diag.ApplierAssumed, "")
		}
		p.Report(object, f)
	}
}
