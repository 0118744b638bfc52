package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/applier/kpt"
)

var _ = analysis.Register(analysis.Rule{
	ID: "changed-inventory-id", Code: "KNV1060", Severity: diag.Error, Requires: analysis.Kpt, Blocks: diag.BlocksSync,
	Doc: `The cluster has an inventory of this name with another id.

kpt stops with "inventory-id of inventory object in cluster doesn't match
provided id". Running kpt live init again is the usual cause. Put the cluster's
id back. If the live inventory is another package's, rename this one. This needs
a snapshot or --base.`,
	Example: example.Example{Diff: example.ShopConfigMap + example.Inventory + example.Snapshot + `
 - apiVersion: kpt.dev/v1alpha1
   kind: ResourceGroup
   metadata:
     name: inventory
     namespace: shop
     labels:
-      cli-utils.sigs.k8s.io/inventory-id: shop-0
+      cli-utils.sigs.k8s.io/inventory-id: shop-1`},
	Check: func(p *analysis.Pass) {
		if live := cliutils.InventoryOf(p.Sync); live.Renamed {
			inventory, _ := kpt.InventoryOf(p.Sync)
			where := "on the cluster"
			if p.Live.Get(live.Group) == nil {
				where = "in the base"
			}
			p.Report(inventory.Object, diag.Finding{
				Path: inventory.ID.Path,
				Message: fmt.Sprintf("the inventory's id is %q, but %s %s/%s has the id %q",
					inventory.ID.Value, where, inventory.Namespace.Value, inventory.Name.Value, live.LiveID),
				Help: fmt.Sprintf("set the id back to %q; if that inventory is another package's, "+
					"give this one another name", live.LiveID),
			})
		}
	},
})
