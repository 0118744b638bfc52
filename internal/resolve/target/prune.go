package target

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/snapshot"
)

// Departure is an object that the applier applied before, and that the package no longer has.
type Departure struct {
	known.ID
	// Live is nil if only the inventory tells of the object.
	Live *manifest.Object
	Fate Fate
	// Waiters are the copies that depend on it, which the applier therefore skips.
	Waiters []int
}

// Fate is what becomes of a Departure.
type Fate uint8

const (
	// Deleted is pruned.
	Deleted Fate = iota
	// Kept is left on the cluster on purpose.
	Kept
	// Foreign is not the inventory's to delete, under its policy.
	Foreign
	// Needed stays because something that stays depends on it.
	Needed
	// HoldsInventory is the Namespace of kpt's inventory, which is never pruned.
	HoldsInventory
)

// Pruned returns what the apply would delete. It is empty without a snapshot.
func (t *Target) Pruned() (pruned []*Departure) {
	for _, departure := range t.Plan().Departures {
		if departure.Fate == Deleted {
			pruned = append(pruned, departure)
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

// Previous returns what the applier applied last time, each with its live object if the snapshot has that.
func (t *Target) Previous() map[known.ID]*manifest.Object {
	previous := map[known.ID]*manifest.Object{}
	owner, owned := t.Owner()
	if _, changed := t.FormerID(); !owned || changed {
		return previous
	}
	if group := t.Live.Get(owner.Group); group != nil {
		for _, id := range InventoryEntries(group.Tree()) {
			if !t.Live.Lacks(id) {
				previous[id] = t.Live.Get(id)
			}
		}
	}
	if t.Applier == settings.ConfigSync {
		for _, live := range t.Live.All() {
			if sync, managed := Manager(live); managed && sync == t.Sync() {
				previous[snapshot.IDOf(live)] = live
			} else if managed {
				delete(previous, snapshot.IDOf(live))
			}
		}
	}
	return previous
}

func (p *Plan) findDepartures() {
	p.departing = map[known.ID]*Departure{}
	for id, live := range p.t.Previous() {
		implied := id.GroupKind == known.Namespace && p.Implied[id.Name]
		if len(p.Matches(id)) == 0 && !implied && !p.t.MayHaveMissed(id.Kind, id.Name) {
			p.departing[id] = &Departure{ID: id, Live: live, Fate: p.t.fateOf(id, live)}
		}
	}
	p.Departures = slices.SortedFunc(maps.Values(p.departing), func(a, b *Departure) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

// systemNamespaces are those that Config Sync never prunes.
var systemNamespaces = []string{"default", "kube-system", "kube-public", "kube-node-lease", "gatekeeper-system"}

func (t *Target) fateOf(id known.ID, live *manifest.Object) Fate {
	owner, _ := t.Owner()
	switch {
	case live != nil && isKept(live), t.Applier == settings.ConfigSync && id.GroupKind == known.Namespace && slices.Contains(systemNamespaces, id.Name):
		return Kept
	case live != nil && !t.MayTouch(live):
		return Foreign
	case id == NamespaceID(owner.Group.Namespace):
		return HoldsInventory
	default:
		return Deleted
	}
}

func isKept(live *manifest.Object) bool {
	onRemove, _ := live.Annotation(known.OnRemove)
	deletion, _ := live.Annotation(known.Deletion)
	return onRemove == "keep" || deletion == "detach"
}

// holdDepartures spares what the applier will not delete ahead of its dependents.
func (p *Plan) holdDepartures() {
	var staying []*Departure
	for _, departure := range p.Departures {
		if departure.Fate == Deleted && len(departure.Waiters) > 0 {
			departure.Fate = Needed
		}
		if departure.Fate != Deleted {
			staying = append(staying, departure)
		}
	}
	for ; len(staying) > 0; staying = staying[1:] {
		for _, id := range p.neededBy(staying[0]) {
			if needed := p.departing[id]; needed != nil && needed.Fate == Deleted {
				needed.Fate, staying = Needed, append(staying, needed)
			}
		}
	}
}

func (p *Plan) neededBy(departure *Departure) []known.ID {
	ids := []known.ID{NamespaceID(departure.Namespace)}
	if crd := p.t.Catalog.CRD(departure.GroupKind); crd != nil && crd.Source != nil {
		ids = append(ids, known.ID{GroupKind: known.CRD, Name: crd.Source.Name})
	}
	if departure.Live == nil {
		return ids
	}
	for _, ref := range cmp.Or(depends.Read(departure.Live), &depends.Wishes{}).Refs {
		ids = append(ids, ref.ID)
	}
	return ids
}
