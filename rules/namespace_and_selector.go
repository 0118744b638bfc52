package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

var _ = analysis.Register(analysis.Rule{
	ID: "namespace-and-selector", Code: "KNV1053", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `An object has both a namespace and a namespace selector.

It can go to the one or to the others, not both. In a hierarchy, any object in
a namespace directory has a namespace.`,
	Example: example.Example{Diff: example.NamespaceSelector + `
 ---` + example.ConfigMap + `
-  namespace: shop
   annotations:
     configmanagement.gke.io/namespace-selector: prod`},
	Check: checkNamespaceAndSelector,
})

func checkNamespaceAndSelector(p *analysis.Pass) {
	for object := range p.Selected() {
		if object.Scope != catalog.Namespaced || !object.HasAnnotation(known.SelectNamespaces) || !hasNamespace(p, object) {
			continue
		}
		f := diag.Finding{
			Path: diag.AtAnnotations.Key(known.SelectNamespaces), Help: "delete metadata.namespace or this annotation",
			Message: object.String() + " has both a namespace and a namespace selector",
		}
		switch implied := configsync.TreeOf(p.Sync).Implied(object); {
		case implied == "":
		case len(configsync.TreeOf(p.Sync).Declared(object.Doc.File.Dir())) == 0:
			f.Help = "its directory is called like the Namespace " + implied + ", which gives it that namespace: rename the directory"
		default:
			f.Help = "its directory gives it a namespace: move it up to an abstract directory, or delete this annotation"
		}
		p.Report(object, f)
	}
}
