package rules

import (
	"fmt"
	"iter"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "removed-crd", Code: "KNV1047", Aliases: diag.Codes("KNV2009"), Severity: diag.Error,
	Requires: analysis.ConfigSync, Blocks: diag.BlocksSync,
	Doc: `A CRD has left the source, and objects of its kind are still there.

Deleting the CRD would delete them too. Config Sync refuses the commit if its
reconciler saw the one before, and after a restart fails with KNV2009. Remove the
objects in the same commit or an earlier one, or put the CRD back. This needs a
snapshot or --base.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: `
 apiVersion: example.com/v1
 kind: Widget
 metadata:
   name: blue
== crd.yaml` + example.Added(example.CRD) + example.Snapshot + example.LiveRootInventory + `
     - {group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: widgets.example.com}`},
	Check: func(p *analysis.Pass) {
		for object, crd := range orphans(p) {
			p.Report(object, diag.Finding{
				Path: diag.AtKind, Group: crd.Name, Absence: true,
				Effect:  "Config Sync may refuse the whole commit; if its reconciler restarts first, the apply fails with KNV2009",
				Message: fmt.Sprintf("the CRD %s has been removed from the source, which still declares %s", crd.Name, object),
				Help:    "remove the objects of that kind as well, or put the CRD back",
			})
		}
	},
})

// orphans yields the objects whose CRD Config Sync applied last time and no longer finds, whatever their clusters.
func orphans(p *analysis.Pass) iter.Seq2[*target.Object, known.ID] {
	return func(yield func(*target.Object, known.ID) bool) {
		if !p.KnowsPast() || !p.Applier.Is(applier.ConfigSync) {
			return
		}
		previous := p.Plan().Previous
		for _, crd := range p.OfKind(known.CRD) {
			delete(previous, known.ID{GroupKind: known.CRD, Name: crd.Name})
		}
		for _, object := range p.Declared {
			crd, custom := p.CRDID(object)
			if _, removed := previous[crd]; custom && removed && !p.MayHaveMissed(crd.Name) && !yield(object, crd) {
				return
			}
		}
	}
}
