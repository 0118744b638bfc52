package rules

import "github.com/knvet/knvet/internal/resolve/target"

var _ = register(Rule{
	ID: "several-inventories", Code: "KNV1059", Severity: Error, For: KptOnly, Stops: WholePackage,
	Doc: `The package declares more than one inventory.

kpt cannot tell which to use. Keep the one whose id the live objects carry. A
subpackage, with a Kptfile of its own, may have its own inventory.`,
	Example: Example{Diff: exampleKptfile + `
-inventory:
-  name: inventory
-  namespace: shop
-  inventoryID: shop-1` + exampleInventory},
	Check: checkSeveralInventories,
})

func checkSeveralInventories(p *Pass) {
	var first *target.Object
	for _, inventory := range p.Inventories {
		switch {
		case inventory.Form == target.InConfigMap:
		case first == nil:
			first = inventory.Object
		default:
			p.Report(inventory.Object, Finding{
				Path: inventory.Name.Path, Message: "this is a second inventory; the first is in " + first.Where(),
				Help: "keep the one whose id the live objects carry, and delete the other",
			})
		}
	}
}
