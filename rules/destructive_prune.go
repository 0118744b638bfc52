package rules

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "destructive-prune", Severity: diag.Warning,
	Doc: `The apply would delete a Namespace, a CRD or a volume claim.

It is in the inventory and no longer in the package. A Namespace takes all that
is in it along, a CRD every object of its kind, and a claim often its data. To
give an object up without deleting it, first apply it with the annotation
client.lifecycle.config.k8s.io/deletion: detach. This needs a snapshot.`,
	Example: example.Example{Diff: example.ShopConfigMap + `
+---
+apiVersion: v1
+kind: Namespace
+metadata:
+  name: cart` + example.Inventory + example.Snapshot + example.LiveInventory + `
     - {kind: Namespace, name: cart}`},
	Check: checkDestructivePrune,
})

func checkDestructivePrune(p *analysis.Pass) {
	if len(p.Pruned()) == 0 || allNamespacesRemoved(p) != nil {
		return
	}
	losses := map[schema.GroupKind]string{
		known.Namespace:                 "everything in it",
		known.CRD:                       "every object of its kind",
		{Kind: "PersistentVolumeClaim"}: "its data, unless the volume's reclaim policy is Retain",
	}
	for _, pruned := range p.Pruned() {
		if loss := losses[pruned.GroupKind]; loss != "" {
			p.ReportPackage(diag.Diagnostic{
				Message: fmt.Sprintf("%s is no longer in the package, so %s would prune it, and so delete %s", pruned.ID, p.Applier.Title, loss),
				Help:    "if that is not meant, put it back; to give it up without deleting it, first apply it with the annotation " + p.Applier.Keep.String(),
			})
		}
	}
}
