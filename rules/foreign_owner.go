package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/settings"
)

var _ = register(Rule{
	ID: "foreign-owner", Code: "KNV1060", Severity: Warning, For: KptAndConfigSync,
	Doc: `A manifest says that another inventory owns it.

The applier overwrites config.k8s.io/owning-inventory, so writing it grants
nothing. It suggests that the manifest was copied from a cluster where another
package manages the object, and the two would then conflict. Delete the
annotation, and make sure that the other package gives the object up.`,
	Example: Example{Diff: exampleConfigMap + `
-  annotations:
-    config.k8s.io/owning-inventory: cart-7` + exampleInventory},
	Check: checkForeignOwner,
})

func checkForeignOwner(p *Pass) {
	own := []string{p.Sync().Namespace + "_" + p.Sync().Name}
	if p.Applier == settings.Kpt {
		own = nil
		for _, inventory := range p.Inventories {
			own = append(own, inventory.ID.Value)
		}
	}
	for object := range p.Applied() {
		if owner, _ := object.Annotation(known.OwningInventory); owner != "" && !slices.Contains(own, owner) {
			p.Report(object, Finding{
				Path:    atAnnotations.Key(known.OwningInventory),
				Message: fmt.Sprintf("%s names another inventory, %s, as its owner, as if copied from a cluster", object, owner),
				Help:    "delete the annotation, and check that no other package still manages the object",
			})
		}
	}
}
