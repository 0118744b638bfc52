package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "blocked-prune", Code: "KNV2009", Severity: diag.Error, Requires: analysis.Inventory, Blocks: diag.BlocksObject,
	Doc: `An object has left the package, and others that stay depend on it.

The applier then skips both sides, with "dependency scheduled for delete" or
"namespace still in use", and kpt still exits 0. Objects depend on their
Namespace and their CRD without saying so. Put the object back, or remove its
dependents or their references too. The Namespace of kpt's inventory is never
pruned, which is a warning if nothing else is in it. This needs a snapshot.`,
	Example: example.Example{Diff: example.ShopConfigMap + `
+---
+apiVersion: v1
+kind: Namespace
+metadata:
+  name: shop` + example.Inventory + example.Snapshot + example.LiveInventory + `
     - {kind: Namespace, name: shop}`},
	Check: checkBlockedPrune,
})

func checkBlockedPrune(p *analysis.Pass) {
	if len(p.Plan().PruneCandidates) == 0 || allNamespacesRemoved(p) != nil {
		return
	}
	refused := map[known.ID]bool{}
	for _, crd := range orphans(p) {
		refused[crd] = true
	}
	for _, gone := range p.Plan().PruneCandidates {
		switch {
		case refused[gone.ID]:
		case len(gone.Waiters) > 0:
			first := p.Placed[gone.Waiters[0]]
			f := diag.Finding{
				Path: referenceTo(p, first, gone.ID), Absence: true,
				Message: fmt.Sprintf("%s is no longer in the package but is still in use, so %s would not prune it, and would skip what depends on it (dependency scheduled for delete): %s",
					gone.ID, p.Applier.Title, p.ListPlaced(p.Plan().Dependents(gone.Waiters, analysis.MaxCounted))),
				Help: "put it back, or remove what depends on it as well",
			}
			if f.Path.HasPrefix(diag.AtAnnotations) {
				f.Help = "delete the reference to it, or put it back"
			}
			p.Report(first.Object, f)
		case gone.Action == target.HoldsInventory:
			p.ReportPruned(gone, diag.Finding{
				Accepted: true, Help: "put it back, or move the inventory to another namespace",
				Message: fmt.Sprintf("%s is no longer in the package, but the inventory is in it, so it would not be pruned (namespace still in use)", gone.ID),
			})
		}
	}
}

// referenceTo returns the field by which a copy depends on an object.
func referenceTo(p *analysis.Pass, c target.PlacedObject, id known.ID) diag.Path {
	if id == target.NamespaceID(c.Namespace) {
		return diag.AtNamespace
	}
	if dependencies := p.Plan().Dependencies[c.Object]; dependencies != nil {
		if i := slices.IndexFunc(dependencies.Refs, func(ref depends.Ref) bool { return ref.ID == id }); i >= 0 {
			return diag.AtAnnotations.Key(dependencies.Refs[i].Annotation)
		}
	}
	return diag.AtKind
}
