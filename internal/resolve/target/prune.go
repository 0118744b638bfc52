package target

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/snapshot"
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
	// HoldsInventory is the Namespace of kpt's inventory, which is never pruned.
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

// InventoryEntries lists what a ResourceGroup on a cluster holds.
func InventoryEntries(group *tree.Node) (ids []known.ID) {
	for _, entry := range group.Get("spec", "resources").Items() {
		id := known.ID{Namespace: entry.Get("namespace").Str(), Name: entry.Get("name").Str()}
		id.Group, id.Kind = strings.TrimSpace(entry.Get("group").Str()), strings.TrimSpace(entry.Get("kind").Str())
		if id.Kind != "" && id.Name != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// Previous returns what the applier applied last time, each with its live object if that is known.
func (t *Sync) Previous() map[known.ID]*manifest.Object {
	previous := t.previousInSnapshot()
	owner, _ := t.Owner()
	for id, earlier := range t.appliedInBase() {
		switch live := t.Live.Get(id); {
		case live == nil:
			previous[id] = earlier
		case t.Live.Get(owner.Group) == nil:
			if _, contested := t.ConflictingManager(live); !contested {
				previous[id] = live
			}
		}
	}
	return previous
}

func (t *Sync) previousInSnapshot() map[known.ID]*manifest.Object {
	previous := map[known.ID]*manifest.Object{}
	owner, owned := t.Owner()
	if _, changed := t.LiveInventoryID(); !owned || changed {
		return previous
	}
	if group := t.Live.Get(owner.Group); group != nil {
		for _, id := range InventoryEntries(group.Tree()) {
			if !t.Live.Lacks(id) {
				previous[id] = t.Live.Get(id)
			}
		}
	}
	if t.Applier.Inventory == applier.SyncInventory {
		for _, live := range t.Live.All() {
			if sync, managed := Manager(live); managed && sync == t.SyncID() {
				previous[snapshot.IDOf(live)] = live
			} else if managed {
				delete(previous, snapshot.IDOf(live))
			}
		}
	}
	return previous
}

func (p *Plan) findPruneCandidates() {
	p.candidates = map[known.ID]*PruneCandidate{}
	for id, live := range p.t.Previous() {
		implied := id.GroupKind == known.Namespace && p.Implied[id.Name]
		if len(p.Matches(id)) == 0 && !implied && !p.t.MayHaveMissed(id.Kind, id.Name) {
			p.candidates[id] = &PruneCandidate{ID: id, Live: live, Action: p.t.pruneActionOf(id, live)}
		}
	}
	p.PruneCandidates = slices.SortedFunc(maps.Values(p.candidates), func(a, b *PruneCandidate) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

func (t *Sync) pruneActionOf(id known.ID, live *manifest.Object) PruneAction {
	owner, _ := t.Owner()
	switch {
	case !t.prunes(), live != nil && t.spares(live), t.waitsForNewOwner(id),
		id.GroupKind == known.Namespace && slices.Contains(t.Applier.KeptNamespaces, id.Name):
		return Kept
	case live != nil && !t.MayTouch(live):
		return Foreign
	case id == NamespaceID(owner.Group.Namespace) && !t.Declaration.Removed:
		return HoldsInventory
	default:
		return Deleted
	}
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

// spares reports whether a live object is marked to outlive its manifest.
func (t *Sync) spares(live *manifest.Object) bool {
	if t.Declaration.Removed && t.Applier.KeepsOnRemoval != nil {
		return t.Applier.KeepsOnRemoval(live) || t.Applier.Recreates.Of(live)
	}
	if t.Applier.Inventory == applier.NoInventory {
		return t.Applier.Keep.On(live) || t.Applier.NeverPrunes.Of(live) || t.Applier.Recreates.Of(live)
	}
	onRemove, _ := live.Annotation(known.OnRemove)
	deletion, _ := live.Annotation(known.Deletion)
	return onRemove == "keep" || deletion == "detach"
}

// holdPruneCandidates spares what the applier will not delete ahead of its dependents.
func (p *Plan) holdPruneCandidates() {
	var staying []*PruneCandidate
	for _, candidate := range p.PruneCandidates {
		if candidate.Action == Deleted && len(candidate.Waiters) > 0 {
			candidate.Action = Needed
		}
		if candidate.Action != Deleted {
			staying = append(staying, candidate)
		}
	}
	for ; len(staying) > 0; staying = staying[1:] {
		for _, id := range p.neededBy(staying[0]) {
			if needed := p.candidates[id]; needed != nil && needed.Action == Deleted {
				needed.Action, staying = Needed, append(staying, needed)
			}
		}
	}
}

func (p *Plan) neededBy(candidate *PruneCandidate) []known.ID {
	ids := []known.ID{NamespaceID(candidate.Namespace)}
	if crd := p.t.Catalog.CRD(candidate.GroupKind); crd != nil && crd.Source != nil {
		ids = append(ids, known.ID{GroupKind: known.CRD, Name: crd.Source.Name})
	}
	if candidate.Live == nil {
		return ids
	}
	for _, ref := range cmp.Or(depends.Read(candidate.Live), &depends.Dependencies{}).Refs {
		ids = append(ids, ref.ID)
	}
	return ids
}
