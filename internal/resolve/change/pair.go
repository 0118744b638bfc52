package change

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/kpt"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
)

// pair finds for each sync of the head the same one in the base. Names of clusters,
// and of syncs that nothing declares, are paths, so they change as files move.
func pair(head, base []*target.Sync) map[*follow.Declaration]*target.Sync {
	p := &pairing{pairs: map[*follow.Declaration]*target.Sync{}}
	p.head, p.base = target.FirstVersions(head), target.FirstVersions(base)
	always := func(_, _ *target.Sync) bool { return true }
	p.pairBy(func(t *target.Sync) syncKey { return syncKey{t.Cluster.Name, t.Declaration.Name, t.Package.Dir} }, always)
	p.pairBy(func(t *target.Sync) syncKey { return syncKey{cluster: t.Cluster.Name, name: t.Declaration.Name} }, always)

	// The file that declares it has moved.
	byNameAndDir := func(t *target.Sync) syncKey { return syncKey{name: t.Declaration.Name, dir: t.Package.Dir} }
	p.pairBy(byNameAndDir, mayBeOneCluster)
	p.pairBy(func(t *target.Sync) syncKey { return syncKey{name: t.Declaration.Name} }, func(a, b *target.Sync) bool {
		return mayBeOneCluster(a, b) && areAlike(a, b)
	})

	// A package has come to be declared, or has moved.
	byDir := func(t *target.Sync) syncKey { return syncKey{dir: cmp.Or(t.Package.Dir, t.Declaration.Name)} }
	p.pairBy(byDir, mayBeOnePackage)
	p.pairBy(func(t *target.Sync) syncKey { return syncKey{name: string(t.Applier.Name)} }, func(a, b *target.Sync) bool {
		return mayBeOnePackage(a, b) && areAlike(a, b)
	})
	return p.pairs
}

// syncKey holds what two syncs must have in common. A way of pairing leaves the other fields empty.
type syncKey struct{ cluster, name, dir string }

// mayBeOnePackage is false if objects declare both syncs, since their names would then have paired them.
func mayBeOnePackage(a, b *target.Sync) bool {
	oneIsUndeclared := a.Declaration.Object == nil || b.Declaration.Object == nil
	return oneIsUndeclared && a.Declaration.Loose == b.Declaration.Loose && mayBeOneCluster(a, b)
}

// pairing holds the syncs that are left on each side.
type pairing struct {
	pairs      map[*follow.Declaration]*target.Sync
	head, base []*target.Sync
}

// pairBy pairs the syncs that have the same key, and that fit.
func (p *pairing) pairBy(keyOf func(*target.Sync) syncKey, fit func(head, base *target.Sync) bool) {
	candidates, taken := map[syncKey][]*target.Sync{}, map[*target.Sync]bool{}
	for _, t := range p.base {
		candidates[keyOf(t)] = append(candidates[keyOf(t)], t)
	}
	p.head = slices.DeleteFunc(p.head, func(t *target.Sync) bool {
		var best *target.Sync
		for _, candidate := range candidates[keyOf(t)] {
			if !taken[candidate] && fit(t, candidate) && (best == nil || likeness(t, candidate) > likeness(t, best)) {
				best = candidate
			}
		}
		if best != nil {
			p.pairs[t.Declaration], taken[best] = best, true
		}
		return best != nil
	})
	p.base = slices.DeleteFunc(p.base, func(t *target.Sync) bool { return taken[t] })
}

// mayBeOneCluster is false for two clusters that the fleet tells apart.
func mayBeOneCluster(head, base *target.Sync) bool {
	return head.Cluster.Name == base.Cluster.Name || head.Settings.FleetCluster == nil || base.Settings.FleetCluster == nil
}

// areAlike reports whether two syncs have the same inventory, or else share at least half of the smaller one's objects.
func areAlike(head, base *target.Sync) bool {
	a, aHasOne := kpt.InventoryOf(head)
	if b, bHasOne := kpt.InventoryOf(base); aHasOne && bHasOne {
		return a.ID.Value == b.ID.Value
	}
	shared := len(sharedCopies(head, base))
	return shared > 0 && 2*shared >= min(len(head.Placed), len(base.Placed))
}

// likeness counts the objects that two syncs share, and twice those that are the same.
func likeness(head, base *target.Sync) (score int) {
	for _, both := range sharedCopies(head, base) {
		score++
		if both[0].IsSameAs(both[1]) {
			score++
		}
	}
	return score
}

func sharedCopies(head, base *target.Sync) map[known.ID][2]target.PlacedObject {
	shared := map[known.ID][2]target.PlacedObject{}
	for _, c := range head.Placed {
		for earlier := range base.Find(c.ID()) {
			shared[c.ID()] = [2]target.PlacedObject{c, earlier}
		}
	}
	return shared
}
