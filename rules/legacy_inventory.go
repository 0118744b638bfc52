package rules

import "github.com/knvet/knvet/internal/resolve/target"

var _ = register(Rule{
	ID: "legacy-inventory", Code: "KNV1062", MoreAliases: codes("KNV1059"), Severity: Error, For: KptOnly, Stops: WholePackage,
	Doc: `The inventory is a ConfigMap, as kpt 0.x wrote it.

kpt 1.0 takes only a ResourceGroup. kpt live migrate converts the package and
the cluster, and keeps the id, so the live objects stay owned.`,
	Example: Example{Diff: exampleKptfile + `
== inventory-template.yaml
-apiVersion: v1
-kind: ConfigMap
-metadata:
-  name: inventory
-  namespace: shop
-  labels:
-    cli-utils.sigs.k8s.io/inventory-id: shop-1` + added(exampleInventory)},
	Check: checkLegacyInventory,
})

func checkLegacyInventory(p *Pass) {
	for _, inventory := range p.Inventories {
		if inventory.Form != target.InConfigMap {
			continue
		}
		f := Finding{
			Path: inventory.ID.Path, Message: inventory.Object.String() + " is an inventory of kpt 0.x, which kpt no longer takes",
			Help: "run kpt live migrate, which keeps the id",
		}
		if len(p.Inventories) > 1 {
			f.Aliases, f.Help = codes("KNV1059"), "run kpt live migrate or, if that is done, delete this ConfigMap or its label"
		}
		p.Report(inventory.Object, f)
	}
}
