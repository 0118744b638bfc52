package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "all-namespaces-removed", Code: "KNV2006", Severity: diag.Error,
	Requires: analysis.ConfigSync, Blocks: diag.BlocksSync,
	Doc: `A commit would remove every one of two or more Namespaces.

Config Sync takes that for an accident, such as a wrong directory, and refuses,
but only if its reconciler saw the commit before. After a restart it deletes them
with no error. If it is meant, remove all but one, let that sync, and then remove
the last. This needs a snapshot or --base.`,
	Example: example.Example{Diff: `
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
+metadata: {name: shop}` + example.Snapshot + example.LiveRootInventory + `
     - {kind: Namespace, name: cart}
     - {kind: Namespace, name: shop}`},
	Check: func(p *analysis.Pass) {
		if names := allNamespacesRemoved(p); names != nil {
			listed := strings.Join(names[:min(len(names), analysis.MaxListed)], ", ")
			if len(names) > analysis.MaxListed {
				listed += ", ..."
			}
			p.ReportPackage(diag.Finding{
				Absence: true, Effect: "Config Sync may refuse the whole commit; if its reconciler restarts first, it deletes the Namespaces and all in them",
				Message: fmt.Sprintf("the source has no Namespace left of the %d that %s manages (%s)", len(names),
					configsync.SyncID(p.Sync), listed),
				Help: "put them back; if this is meant, remove all but one, let that sync, and then remove the last",
			})
		}
	},
})

// allNamespacesRemoved returns the Namespaces of the last commit, if Config Sync would refuse to lose them.
func allNamespacesRemoved(p *analysis.Pass) (names []string) {
	if !p.KnowsPast() || p.Declaration.Removed || !p.Applier.Is(applier.ConfigSync) || len(p.Plan().Implied) > 0 ||
		p.MayHaveMissed() ||
		slices.ContainsFunc(p.Placed, func(c target.PlacedObject) bool { return c.Is(known.Namespace) }) {
		return nil
	}
	for id := range p.Plan().Previous {
		if id.GroupKind == known.Namespace {
			names = append(names, id.Name)
		}
	}
	if p.Base != nil && p.Base.Sync != nil {
		// Config Sync counts the unmanaged ones too, which no inventory lists.
		for _, namespace := range p.Base.Sync.OfKind(known.Namespace) {
			if configsync.IsUnmanaged(namespace) && namespace.On != "" {
				names = append(names, namespace.Name)
			}
		}
	}
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) < 2 {
		return nil
	}
	return names
}
