package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = register(Rule{
	ID: "all-namespaces-removed", Code: "KNV2006", Severity: Error, For: ConfigSyncOnly, Stops: WholePackage,
	Doc: `A commit would remove every one of two or more Namespaces.

Config Sync takes that for an accident, such as a wrong directory, and refuses.
If it is meant, remove all but one, let that sync, and then remove the last.
This needs a snapshot.`,
	Example: Example{Diff: `
 apiVersion: rbac.authorization.k8s.io/v1
 kind: ClusterRole
 metadata:
   name: reader
+---
+apiVersion: v1
+kind: Namespace
+metadata: {name: cart}
+---
+apiVersion: v1
+kind: Namespace
+metadata: {name: shop}` + exampleSnapshot + exampleLiveRootInventory + `
     - {kind: Namespace, name: cart}
     - {kind: Namespace, name: shop}`},
	Check: func(p *Pass) {
		if names := p.allNamespacesRemoved(); names != nil {
			listed := strings.Join(names[:min(len(names), mostListed)], ", ")
			if len(names) > mostListed {
				listed += ", ..."
			}
			p.ReportPackage(Finding{
				Absence: true,
				Message: fmt.Sprintf("the source has no Namespace left of the %d that %s manages (%s)", len(names), p.Sync(), listed),
				Help:    "put them back; if this is meant, remove all but one, let that sync, and then remove the last",
			})
		}
	},
})

// allNamespacesRemoved returns the Namespaces of the last commit, if Config Sync would refuse to lose them.
func (p *Pass) allNamespacesRemoved() (names []string) {
	if p.Live == nil || p.Applier != settings.ConfigSync || len(p.Plan().Implied) > 0 || p.MayHaveMissed() ||
		slices.ContainsFunc(p.Copies, func(c target.Copy) bool { return c.Is(known.Namespace) }) {
		return nil
	}
	for id := range p.Previous() {
		if id.GroupKind == known.Namespace {
			names = append(names, id.Name)
		}
	}
	if slices.Sort(names); len(names) < 2 {
		return nil
	}
	return names
}
