package rules

import (
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/settings"
)

var _ = register(Rule{
	ID: "stray-inventory-label", Code: "KNV1059", MoreAliases: codes("KNV2009"), Severity: Error, For: KptAndConfigSync, Stops: WholePackage,
	Doc: `An applied object has the label cli-utils.sigs.k8s.io/inventory-id.

The applier takes any such object for a second inventory, and stops. A function
that sets labels on everything is the usual cause. Config Sync keeps its own
inventory, so there kpt's ResourceGroup must be marked as local config.`,
	Example: Example{Diff: exampleDeployment + `
== service-account.yaml
 apiVersion: v1
 kind: ServiceAccount
 metadata:
   name: web
-  labels:
-    cli-utils.sigs.k8s.io/inventory-id: shop-1` + exampleInventory},
	Check: checkStrayInventoryLabel,
})

func checkStrayInventoryLabel(p *Pass) {
	for object := range p.Applied() {
		isInventory := object.Is(known.ResourceGroup) || object.Is(known.ConfigMap)
		if id, _ := object.Label(known.InventoryID); id == "" || isInventory && p.Applier == settings.Kpt {
			continue
		}
		f := Finding{
			Path: atLabels.Key(known.InventoryID), Help: "delete this label",
			Message: object.String() + " has the inventory-id label, so the applier takes it for a second inventory",
		}
		if p.Applier == settings.ConfigSync {
			f.Aliases = codes("KNV2009")
			if isInventory {
				f.Help = "Config Sync keeps its own: delete this object, or annotate it with " + markLocal
			}
		}
		p.Report(object, f)
	}
}
