package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/applier/kpt"
)

var _ = analysis.Register(analysis.Rule{
	ID: "foreign-owner", Code: "KNV1060", Severity: diag.Warning, Requires: analysis.Inventory,
	Doc: `A manifest says that another inventory owns it.

The applier overwrites config.k8s.io/owning-inventory, so writing it grants
nothing. It suggests that the manifest was copied from a cluster where another
package manages the object, and the two would then conflict. Delete the
annotation, and make sure that the other package gives the object up.`,
	Example: example.Example{Diff: example.ConfigMap + `
-  annotations:
-    config.k8s.io/owning-inventory: cart-7` + example.Inventory},
	Check: checkForeignOwner,
})

func checkForeignOwner(p *analysis.Pass) {
	own := []string{configsync.SyncID(p.Sync).Namespace + "_" + configsync.SyncID(p.Sync).Name}
	if p.Applier.Is(applier.Kpt) {
		own = nil
		for _, inventory := range kpt.Inventories(p.Sync) {
			own = append(own, inventory.ID.Value)
		}
	}
	for object := range p.Applied() {
		if owner, _ := object.Annotation(known.OwningInventory); owner != "" && !slices.Contains(own, owner) {
			p.Report(object, diag.Finding{
				Path:    diag.AtAnnotations.Key(known.OwningInventory),
				Message: fmt.Sprintf("%s names another inventory, %s, as its owner, as if copied from a cluster", object, owner),
				Help:    "delete the annotation, and check that no other package still manages the object",
			})
		}
	}
}
