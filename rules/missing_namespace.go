package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "missing-namespace", Code: "KNV2009", Severity: diag.Error, Requires: analysis.Inventory, Blocks: diag.BlocksObject,
	Doc: `An object's namespace is neither in the package nor on the cluster.

kpt creates no Namespace that the package does not declare, nor does a RootSync
whose namespaceStrategy is explicit. Add the Namespace to the package. This needs
a ClusterSnapshot that records that it looked for the Namespace.`,
	Example: example.Example{Diff: example.ShopConfigMap + `
+---
+apiVersion: v1
+kind: Namespace
+metadata:
+  name: shop` + example.Inventory + example.SnapshotHead + `
 searched:
 - kind: Namespace
   names: [shop]`},
	Check: checkMissingNamespace,
})

func checkMissingNamespace(p *analysis.Pass) {
	if p.Live == nil || p.Applier.SelectsObjects && (p.Format == settings.Hierarchy || p.ImpliesNamespaces()) {
		return
	}
	isMissing := func(name string) bool {
		id := target.NamespaceID(name)
		declared := slices.ContainsFunc(p.Plan().Matches(id), func(i int) bool { return p.Sends(p.Copies[i].Object) })
		return name != "" && p.Live.Lacks(id) && !declared && !p.MayHaveMissed(known.Namespace.Kind, name)
	}
	fault := func(name string) diag.Diagnostic {
		f := diag.Diagnostic{
			Path: diag.AtNamespace, Group: name, Absence: true,
			Message: fmt.Sprintf("the namespace %s is neither in the package nor on the cluster", name),
			Help:    "add the Namespace to the package, or create it first",
		}
		if p.Published {
			f.Severity = diag.Warning
		}
		return f
	}
	if inventory, complete := p.Inventory(); complete && p.Applier.Inventory == applier.PackageInventory && isMissing(inventory.Namespace.Value) {
		f := fault(inventory.Namespace.Value)
		f.Path, f.Blocks = inventory.Namespace.Path, diag.BlocksSync
		p.Report(inventory.Object, f)
	}
	for _, c := range p.Copies {
		if p.Actuates(c) && !c.Unsure && c.On == p.Everywhere && c.Scope != catalog.ClusterScoped && isMissing(c.Namespace) {
			p.Report(c.Object, fault(c.Namespace))
		}
	}
}
