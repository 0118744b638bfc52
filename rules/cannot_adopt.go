package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/applier/kpt"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "cannot-adopt", Code: "KNV1060", Severity: diag.Error, Requires: analysis.Kpt, Blocks: diag.BlocksObject,
	Doc: `kpt live apply would skip an object that its inventory does not own, and still exit 0.

kpt compares the live object's config.k8s.io/owning-inventory with the
inventory's id, and prints "inventory policy prevented actuation" or, in older
versions, "can't adopt an object without the annotation". The adopt policy takes
an object that has no owner, and force-adopt takes any. Whatever depends on a
skipped object is skipped too. A snapshot shows each object's owner.

--base shows a package that gets a new inventory, and an object that moves between
packages. The move is a warning, since it works if the old package is applied first.
In the other order the new one skips the object, and the old one then prunes it.`,
	Example: example.Example{Diff: example.ShopConfigMap + example.Inventory + example.Snapshot + example.LiveConfigMap + `
+    annotations:
+      config.k8s.io/owning-inventory: shop-1`},
	Check: func(p *analysis.Pass) {
		reportTakeovers(p)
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

// reportTakeovers makes one finding for a new inventory, and one for each object that comes from another package.
func reportTakeovers(p *analysis.Pass) {
	var stayed []int
	var owner string
	for _, takeover := range kpt.Takeovers(p.Sync) {
		if takeover.From == p.Base.Sync {
			stayed = append(stayed, takeover.Index)
			owner = takeover.Owner
			continue
		}
		c, from := p.Placed[takeover.Index], takeover.From.Declaration.Name
		p.ReportPlaced(c, diag.Finding{
			Path: diag.AtName, Group: from, Doubts: diag.Doubts{{Cause: diag.ApplyOrder}},
			Message: fmt.Sprintf("%s moves here from %s, which owns it; if this package is applied first, "+
				"kpt skips the object, and %[2]s then prunes it", c.ID(), from),
			Help: "apply this package first, with --inventory-policy force-adopt, and " + from + " after it",
		})
	}
	if inventory, _ := kpt.InventoryOf(p.Sync); len(stayed) > 0 {
		p.Report(inventory.Object, diag.Finding{
			Path: inventory.ID.Path,
			Message: fmt.Sprintf("this inventory is new, and the objects belong to the id %q, "+
				"so under the %s policy kpt live apply would skip %s", owner, p.Settings.InventoryPolicy, p.ListPlaced(stayed)),
			Help: "put the old inventory back, or apply once with --inventory-policy force-adopt",
		})
	}
}
