package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = register(Rule{
	ID: "cannot-prune", Code: "KNV1060", Severity: Warning, For: KptAndConfigSync,
	Doc: `An object has left the package, and the inventory policy forbids pruning it.

The live object has no owner, or another one. It stays on the cluster and in the
inventory, and every apply skips it again. This needs a snapshot.`,
	Example: Example{Diff: `
 apiVersion: v1
 kind: Secret
 metadata:
   name: db
   namespace: shop` + exampleInventory + exampleSnapshot + exampleLiveConfigMap + `
     annotations:
       config.k8s.io/owning-inventory: cart-7` + exampleLiveInventory + `
-    - {kind: ConfigMap, namespace: shop, name: settings}`},
	Check: func(p *Pass) {
		for _, gone := range p.Plan().Departures {
			if gone.Fate != target.Foreign || len(gone.Waiters) > 0 {
				continue
			}
			cause := "has no owning-inventory annotation"
			if owner, owned := gone.Live.Annotation(known.OwningInventory); owned {
				cause = fmt.Sprintf("has the owning-inventory %q", owner)
			}
			p.ReportPackage(Finding{
				Message: fmt.Sprintf("%s is no longer in the package, but %s, so under the %s policy %s would skip pruning it", gone.ID, cause, p.Policy(), p.applierName()),
				Help:    "delete it by hand if it is to go; if it is to stay, take its entry out of the live ResourceGroup",
			})
		}
	},
})
