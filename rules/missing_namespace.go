package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/applier/kpt"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "missing-namespace", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `An object's namespace is neither applied nor on the cluster.

The server answers that the namespace is not found. Only some appliers create
one: a RootSync unless its namespaceStrategy is explicit, and Helm or Argo CD if
they are told to. Add the Namespace to the package, or to another sync of the
cluster. This needs a ClusterSnapshot that records that it looked for the Namespace.`,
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
	if p.Live == nil || configsync.IsHierarchy(p.Sync) {
		return
	}
	report := func(object *target.Object, name string, f diag.Finding) {
		if answer := p.Lookup(target.NamespaceID(name)); name != "" && answer.Searched {
			f.Group, f.Absence = name, true
			f.Message = fmt.Sprintf("the namespace %s is neither in the package nor on the cluster", name)
			f.Help = "add the Namespace to the package, or create it first"
			if p.Published {
				f.Doubts = f.Doubts.With(diag.PublishedPackage, "")
			}
			p.Report(object, unlessUnread(answer, f))
		}
	}
	if inventory, complete := kpt.InventoryOf(p.Sync); complete && p.Applier.Is(applier.Kpt) {
		report(inventory.Object, inventory.Namespace.Value, diag.Finding{
			Path: inventory.Namespace.Path, Blocks: diag.BlocksSync,
		})
	}
	for _, c := range p.Placed {
		if p.Actuates(c) && !c.PlacementUnknown && c.On == p.Everywhere && c.Scope != catalog.ClusterScoped {
			report(c.Object, c.Namespace, diag.Finding{Path: diag.AtNamespace})
		}
	}
}
