package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/kpt"
)

var _ = analysis.Register(analysis.Rule{
	ID: "legacy-inventory", Code: "KNV1062", MoreAliases: diag.Codes("KNV1059"), Severity: diag.Error,
	Requires: analysis.Kpt, Blocks: diag.BlocksSync,
	Doc: `The inventory is a ConfigMap, as kpt 0.x wrote it.

kpt 1.0 takes only a ResourceGroup. kpt live migrate converts the package and
the cluster, and keeps the id, so the live objects stay owned.`,
	Example: example.Example{Diff: example.Kptfile + `
== inventory-template.yaml
-apiVersion: v1
-kind: ConfigMap
-metadata:
-  name: inventory
-  namespace: shop
-  labels:
-    cli-utils.sigs.k8s.io/inventory-id: shop-1` + example.Added(example.Inventory)},
	Check: checkLegacyInventory,
})

func checkLegacyInventory(p *analysis.Pass) {
	for _, inventory := range kpt.Inventories(p.Sync) {
		if inventory.Form != kpt.InConfigMap {
			continue
		}
		f := diag.Finding{
			Path: inventory.ID.Path, Message: inventory.Object.String() + " is an inventory of kpt 0.x, which kpt no longer takes",
			Help: "run kpt live migrate, which keeps the id",
		}
		if len(kpt.Inventories(p.Sync)) > 1 {
			f.Aliases, f.Help = diag.Codes("KNV1059"), "run kpt live migrate or, if that is done, delete this ConfigMap or its label"
		}
		p.Report(inventory.Object, f)
	}
}
