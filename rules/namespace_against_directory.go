package rules

import (
	"fmt"
	"path"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = register(Rule{
	ID: "namespace-against-directory", Code: "KNV1009", MoreAliases: codes("KNV1052"), Severity: Error, For: HierarchyOnly, Stops: WholePackage,
	Doc: `In a hierarchy, an object names another namespace than its directory.

The directory decides where an object goes. Delete the field, or move the file.`,
	Example: Example{Diff: exampleHierarchy + `
== namespaces/shop/app.yaml` + exampleConfigMap + `
-  namespace: cart`},
	Check: checkNamespaceAgainstDirectory,
})

func checkNamespaceAgainstDirectory(p *Pass) {
	for _, object := range p.Declared {
		if !contradictsDirectory(p, object) {
			continue
		}
		f := Finding{
			Path:    atNamespace,
			Message: fmt.Sprintf("%s names the namespace %s, but its directory is %s", object, object.Namespace, object.Doc.File.Dir()),
			Help:    "delete this field, or move the file to the directory of that namespace",
		}
		if object.Scope == catalog.ClusterScoped {
			f.Aliases, f.Help, f.Fix = codes("KNV1052"), "delete this field; "+object.Kind+" is cluster-scoped", removal
		}
		p.Report(object, f)
	}
}

func contradictsDirectory(p *Pass, o *target.Object) bool {
	return p.Tree != nil && o.Namespace != "" && !o.Is(known.Namespace) && o.Namespace != directoryName(o)
}

func directoryName(o *target.Object) string { return path.Base(o.Doc.File.Dir()) }
