package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
)

var _ = analysis.Register(analysis.Rule{
	ID: "stray-inventory-label", Code: "KNV1059", MoreAliases: diag.Codes("KNV2009"), Severity: diag.Error, Requires: analysis.Inventory, Blocks: diag.BlocksSync,
	Doc: `An applied object has the label cli-utils.sigs.k8s.io/inventory-id.

The applier takes any such object for a second inventory, and stops. A function
that sets labels on everything is the usual cause. Config Sync keeps its own
inventory, so there kpt's ResourceGroup must be marked as local config.`,
	Example: example.Example{Diff: example.Deployment + `
== service-account.yaml
 apiVersion: v1
 kind: ServiceAccount
 metadata:
   name: web
-  labels:
-    cli-utils.sigs.k8s.io/inventory-id: shop-1` + example.Inventory},
	Check: checkStrayInventoryLabel,
})

func checkStrayInventoryLabel(p *analysis.Pass) {
	for object := range p.Applied() {
		isInventory := object.Is(known.ResourceGroup) || object.Is(known.ConfigMap)
		if id, _ := object.Label(known.InventoryID); id == "" || isInventory && p.Applier.Is(applier.Kpt) {
			continue
		}
		f := diag.Finding{
			Path: diag.AtLabels.Key(known.InventoryID), Help: "delete this label",
			Message: object.String() + " has the inventory-id label, so the applier takes it for a second inventory",
		}
		if p.Applier.Is(applier.ConfigSync) {
			f.Aliases = diag.Codes("KNV2009")
			if isInventory {
				f.Help = "Config Sync keeps its own: delete this object, or annotate it with " + markLocal
			}
		}
		p.Report(object, f)
	}
}
