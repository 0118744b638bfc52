package rules

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "destructive-prune", Severity: diag.Warning,
	Doc: `The apply would delete a Namespace, a CRD, a volume claim or a cloud resource.

It is in the inventory and no longer in the package. A Namespace takes all that
is in it along, a CRD every object of its kind, and a claim often its data. A
Config Connector object takes its cloud resource, unless it already has the
annotation cnrm.cloud.google.com/deletion-policy: abandon. To give an object up
without deleting it, first apply it with the annotation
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
	reportCloudLosses(p)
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

// reportCloudLosses tells of the Config Connector objects whose cloud resources would go with them.
func reportCloudLosses(p *analysis.Pass) {
	const abandon = configconnector.DeletionPolicy + ": " + configconnector.Abandon
	for _, pruned := range p.Pruned() {
		if !configconnector.Manages(pruned.Group) || pruned.Live != nil && configconnector.IsAbandoned(pruned.Live) {
			continue
		}
		f := diag.Diagnostic{
			Message: fmt.Sprintf("%s is no longer in the package, so %s would prune it, and Config Connector delete its cloud resource", pruned.ID, p.Applier.Title),
			Help:    "if that is not meant, put it back; to keep the cloud resource, first apply the object with the annotation " + abandon,
		}
		if pruned.Live == nil {
			f.Message += ", unless it has the annotation " + abandon
		}
		p.ReportPackage(f)
	}
}
