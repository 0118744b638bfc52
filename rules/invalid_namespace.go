package rules

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "invalid-namespace", Code: "KNV1055", MoreAliases: diag.Codes("KNV1028", "KNV1036"), Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync, Preempts: true,
	Doc: `The name of a namespace is not a DNS label.

That holds for metadata.namespace, for a Namespace's own name and, in a
hierarchy, for its directory. Unlike other names, it may have no dot.`,
	Example: example.Example{Diff: example.ConfigMap + `
-  namespace: shop.prod
+  namespace: shop-prod`},
	Check: checkInvalidNamespace,
})

func checkInvalidNamespace(p *analysis.Pass) {
	valid := map[string]bool{"": true}
	report := func(object *target.Object, name string, f diag.Finding) {
		if valid[name] = valid[name] || len(validation.IsDNS1123Label(name)) == 0; !valid[name] {
			f.Message, f.Help = fmt.Sprintf("%q is not a valid name for a namespace", name), "use "+labelShape+f.Help
			p.Report(object, f)
		}
	}
	for _, object := range p.Declared {
		report(object, object.Namespace, diag.Finding{Path: diag.AtNamespace})
	}
	for _, namespace := range p.OfKind(known.Namespace) {
		f := diag.Finding{Path: diag.AtName}
		if len(validation.IsDNS1123Subdomain(namespace.Name)) > 0 {
			f.Aliases = diag.Codes("KNV1036")
		}
		if configsync.IsHierarchy(p.Sync) && namespace.Name == directoryName(namespace) {
			f.Aliases, f.Help = append(f.Aliases, "KNV1028"), ", and rename the directory to match"
		}
		report(namespace, namespace.Name, f)
	}
}
