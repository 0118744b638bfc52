package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "cannot-prune", Code: "KNV1060", Severity: diag.Warning, Requires: analysis.Inventory,
	Doc: `An object has left the package, and the inventory policy forbids pruning it.

The live object has no owner, or another one. It stays on the cluster and in the
inventory, and every apply skips it again. This needs a snapshot.`,
	Example: example.Example{Diff: `
 apiVersion: v1
 kind: Secret
 metadata:
   name: db
   namespace: shop` + example.Inventory + example.Snapshot + example.LiveConfigMap + `
     annotations:
       config.k8s.io/owning-inventory: cart-7` + example.LiveInventory + `
-    - {kind: ConfigMap, namespace: shop, name: settings}`},
	Check: func(p *analysis.Pass) {
		for _, gone := range p.Plan().PruneCandidates {
			if gone.Action != target.Foreign || len(gone.Waiters) > 0 {
				continue
			}
			cause := "has no owning-inventory annotation"
			if owner, owned := gone.Live.Annotation(known.OwningInventory); owned {
				cause = fmt.Sprintf("has the owning-inventory %q", owner)
			}
			p.ReportPackage(diag.Finding{
				Message: fmt.Sprintf("%s is no longer in the package, but %s, so under the %s policy %s would skip pruning it",
					gone.ID, cause, cliutils.InventoryOf(p.Sync).Policy, p.Applier.Title),
				Help: "delete it by hand if it is to go; if it is to stay, take its entry out of the live ResourceGroup",
			})
		}
	},
})
