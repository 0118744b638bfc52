package rules

import (
	"iter"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

// What several rules ask of a prune.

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
