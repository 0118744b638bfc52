package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/kpt"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "several-inventories", Code: "KNV1059", Severity: diag.Error, Requires: analysis.Kpt, Blocks: diag.BlocksSync,
	Doc: `The package declares more than one inventory.

kpt cannot tell which to use. Keep the one whose id the live objects carry. A
subpackage, with a Kptfile of its own, may have its own inventory.`,
	Example: example.Example{Diff: example.Kptfile + `
-inventory:
-  name: inventory
-  namespace: shop
-  inventoryID: shop-1` + example.Inventory},
	Check: checkSeveralInventories,
})

func checkSeveralInventories(p *analysis.Pass) {
	var first *target.Object
	for _, inventory := range kpt.Inventories(p.Sync) {
		switch {
		case inventory.Form == kpt.InConfigMap:
		case first == nil:
			first = inventory.Object
		default:
			p.Report(inventory.Object, diag.Finding{
				Path: inventory.Name.Path, Message: "this is a second inventory; the first is in " + first.Where(),
				Related: first.Related("the first inventory"),
				Help:    "keep the one whose id the live objects carry, and delete the other",
			})
		}
	}
}
