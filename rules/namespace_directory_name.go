package rules

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "namespace-directory-name", Code: "KNV1020", MoreAliases: diag.Codes("KNV1028", "KNV1039"), Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `A Namespace's name differs from that of its directory.

In a hierarchy the two must be the same, and the directory must be under
namespaces/. Rename the one or the other.`,
	Example: example.Example{Diff: example.Repo + example.Moved("namespaces/store/namespace.yaml", "namespaces/shop/namespace.yaml", example.Namespace)},
	Check:   checkNamespaceDirectoryName,
})

func checkNamespaceDirectoryName(p *analysis.Pass) {
	for _, namespace := range p.OfKind(known.Namespace) {
		if !isInOtherDirectory(namespace) {
			continue
		}
		f := diag.Finding{
			Path: diag.AtName, Message: fmt.Sprintf("%s is in a directory called %s", namespace, directoryName(namespace)),
			Help: "rename the directory to " + namespace.Name + ", or the Namespace after its directory",
		}
		switch {
		case !configsync.InTree(namespace):
			f.Aliases, f.Help = diag.Codes("KNV1039"), "move it to namespaces/"+namespace.Name+"/"
		case len(validation.IsDNS1123Label(directoryName(namespace))) > 0:
			f.Aliases, f.Help = diag.Codes("KNV1028"), "rename the directory to "+namespace.Name
		}
		p.Report(namespace, f)
	}
}
