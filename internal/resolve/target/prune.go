package target

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
)

// PruneCandidate is an object that the applier applied before, and that the package no longer has.
type PruneCandidate struct {
	known.ID
	// Live is nil if only the inventory tells of the object.
	Live   *manifest.Object
	Action PruneAction
	// Waiters are the copies that depend on it, which the applier therefore skips.
	Waiters []int
}

// Deselection is an object that a change of selectors or labels takes off some clusters.
type Deselection struct {
	// Earlier is the object as the base has it.
	Earlier PlacedObject
	// Clusters has their names. An empty one stands for any cluster that the source does not name.
	Clusters []string
	// Cause and Path are the changed field.
	Cause *Object
	Path  diag.Path
}

// PruneAction is what becomes of a PruneCandidate.
type PruneAction uint8

const (
	// Deleted is pruned.
	Deleted PruneAction = iota
	// Kept is left on the cluster on purpose.
	Kept
	// Foreign is not the inventory's to delete, under its policy.
	Foreign
	// Needed stays because something that stays depends on it.
	Needed
	// HoldsInventory is the Namespace of the applier's inventory, which is never pruned.
	HoldsInventory
)

// Pruned returns what the apply would delete. It is empty without a snapshot or a base.
func (t *Sync) Pruned() (pruned []*PruneCandidate) {
	for _, candidate := range t.Plan().PruneCandidates {
		if candidate.Action == Deleted {
			pruned = append(pruned, candidate)
		}
	}
	return pruned
}

// KeptIf returns Kept or Deleted.
func KeptIf(kept bool) PruneAction {
	if kept {
		return Kept
	}
	return Deleted
}

// FindPruneCandidates binds the plan to its sync, and compares Previous with what the sync has now.
func (p *Plan) FindPruneCandidates(t *Sync) {
	p.t = t
	p.findWithoutNamespace()
	for id, live := range p.Previous {
		implied := id.GroupKind == known.Namespace && p.Implied[id.Name]
		if len(p.Matches(id)) == 0 && !implied && !t.MayHaveMissed(id.Kind, id.Name) {
			candidate := &PruneCandidate{ID: id, Live: live, Action: t.pruneActionOf(id, live)}
			p.PruneCandidates = append(p.PruneCandidates, candidate)
		}
	}
	slices.SortFunc(p.PruneCandidates, func(a, b *PruneCandidate) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

func (t *Sync) pruneActionOf(id known.ID, live *manifest.Object) PruneAction {
	if !t.prunes() || t.waitsForNewOwner(id) {
		return Kept
	}
	return t.Applier.Prune(t, id, live)
}

func (t *Sync) prunes() bool {
	if t.Declaration.Removed {
		return t.Declaration.PruneOnRemoval
	}
	return t.Applier.AlwaysPrunes || t.Declaration.Prune
}

// NewOwner returns another sync of the cluster that declares an object, or nil.
func (t *Sync) NewOwner(id known.ID) *Sync {
	for _, applied := range t.Cluster.Find(id) {
		if applied.By != t {
			return applied.By
		}
	}
	return nil
}

// waitsForNewOwner reports whether a sync that this one depends on, however
// indirectly, has taken the object over by the time that this one prunes.
func (t *Sync) waitsForNewOwner(id known.ID) bool {
	if len(t.Declaration.DependsOn) == 0 || t.Declaration.Removed {
		return false
	}
	owner := t.NewOwner(id)
	return owner != nil && t.Cluster.WaitsFor(t.Declaration, owner.Declaration)
}
