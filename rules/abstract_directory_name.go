package rules

import (
	"fmt"
	"path"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "abstract-directory-name", Code: "KNV2009", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksObject,
	Doc: `An abstract directory has a name that cannot be part of a label's key.

Config Sync labels each Namespace with DIRECTORY.tree.hnc.x-k8s.io/depth for every
directory above it. The server then refuses the Namespace, and all that is in it
is skipped. nomos vet lets this pass. Rename the directory.`,
	Example: example.Example{Diff: example.Repo + example.Moved("namespaces/Retail_EU/shop/namespace.yaml", "namespaces/retail-eu/shop/namespace.yaml", example.Namespace)},
	Check: func(p *analysis.Pass) {
		for _, namespace := range p.OfKind(known.Namespace) {
			if !p.Sends(namespace) || !configsync.InTree(namespace) {
				continue
			}
			for dir := range configsync.Upward(path.Dir(namespace.Doc.File.Dir())) {
				if key := path.Base(dir) + known.DepthSuffix; len(validation.IsQualifiedName(key)) > 0 {
					p.Report(namespace, diag.Finding{
						Path: diag.AtName, Group: dir,
						Message: fmt.Sprintf("the directory %s gives %s the label %s, whose key is not valid", dir, namespace, key),
						Help:    "rename that directory, with lower-case letters, digits, dashes and dots, and a letter or digit at each end",
					})
				}
			}
		}
	},
})
