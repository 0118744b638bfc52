package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "cannot-adopt", Code: "KNV1060", Severity: diag.Error, Requires: analysis.Kpt, Blocks: diag.BlocksObject,
	Doc: `kpt live apply would skip an object that its inventory does not own, and still exit 0.

kpt compares the live object's config.k8s.io/owning-inventory with the
inventory's id, and prints "inventory policy prevented actuation" or, in older
versions, "can't adopt an object without the annotation". The adopt policy takes
an object that has no owner, and force-adopt takes any. Whatever depends on a
skipped object is skipped too. This needs a snapshot.`,
	Example: example.Example{Diff: example.ShopConfigMap + example.Inventory + example.Snapshot + example.LiveConfigMap + `
+    annotations:
+      config.k8s.io/owning-inventory: shop-1`},
	Check: func(p *analysis.Pass) {
		p.EachLive(func(i int, c target.PlacedObject, live *manifest.Object) {
			if !cliutils.NotOwned(p.Sync, c) {
				return
			}
			own := cliutils.InventoryOf(p.Sync)
			cause := "exists without an owning-inventory annotation"
			help := "apply with --inventory-policy adopt to take it over; removing it from the package will then delete it, whoever else relies on it"
			if owner, owned := live.Annotation(known.OwningInventory); owned {
				cause = fmt.Sprintf("has the owning-inventory %q, not %q", owner, own.ID)
				help = "remove it from one of the two packages, or apply with --inventory-policy force-adopt, which takes every object of this package from its owner and may later prune it"
			}
			p.ReportPlaced(c, diag.Finding{
				Path: diag.AtName, Help: help,
				Message: fmt.Sprintf("the live %s %s, so under the %s policy kpt live apply would skip it%s",
					c.ID(), cause, own.Policy, p.AndItsDependents(i)),
			})
		})
	},
})
