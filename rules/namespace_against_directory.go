package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

var _ = analysis.Register(analysis.Rule{
	ID: "namespace-against-directory", Code: "KNV1009", MoreAliases: diag.Codes("KNV1052"), Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `In a hierarchy, an object names another namespace than its directory.

The directory decides where an object goes. Delete the field, or move the file.`,
	Example: example.Example{Diff: example.Hierarchy + `
== namespaces/shop/app.yaml` + example.ConfigMap + `
-  namespace: cart`},
	Check: checkNamespaceAgainstDirectory,
})

func checkNamespaceAgainstDirectory(p *analysis.Pass) {
	for _, object := range p.Declared {
		if !contradictsDirectory(p, object) {
			continue
		}
		f := diag.Finding{
			Path:    diag.AtNamespace,
			Message: fmt.Sprintf("%s names the namespace %s, but its directory is %s", object, object.Namespace, object.Doc.File.Dir()),
			Help:    "delete this field, or move the file to the directory of that namespace",
		}
		if object.Scope == catalog.ClusterScoped {
			f.Aliases, f.Help, f.Fix = diag.Codes("KNV1052"), "delete this field; "+object.Kind+" is cluster-scoped", diag.Removal
		}
		p.Report(object, f)
	}
}
