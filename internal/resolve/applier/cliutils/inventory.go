// Package cliutils models what kpt and Config Sync both have from the cli-utils library: the inventory
// and its policy, depends-on, apply-time mutation and the lifecycle annotations.
package cliutils

import (
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Inventory is the record under which a sync is applied.
type Inventory struct {
	// Group is the ResourceGroup on the cluster.
	Group  known.ID
	ID     string
	Policy settings.InventoryPolicy
	// Known is unset if the package does not say in full which inventory it has.
	Known bool
	// Renamed is set if the ResourceGroup on the cluster has another id, which is then LiveID.
	Renamed bool
	LiveID  string
}

// Layout is that of an applier which keeps an inventory.
type Layout interface {
	target.Layout
	Inventory(*target.Sync) Inventory
}

// Uses reports whether an applier builds on cli-utils.
func Uses(p *applier.Profile) bool { return p.Is(applier.ConfigSync, applier.Kpt) }

// InventoryOf returns the sync's inventory, or the zero value if its applier keeps none.
func InventoryOf(t *target.Sync) Inventory {
	if layout, keepsOne := t.Layout.(Layout); keepsOne {
		return layout.Inventory(t)
	}
	return Inventory{}
}

// MayTouch reports whether the inventory policy lets the applier change or delete a live object.
func MayTouch(t *target.Sync, live *manifest.Object) bool {
	inventory := InventoryOf(t)
	if !inventory.Known || t.FromBase(live) || inventory.Policy == settings.ForceAdopt {
		return true
	}
	id, marked := live.Annotation(known.OwningInventory)
	if !marked {
		return inventory.Policy == settings.Adopt
	}
	// A changed id is one fault, not one for each object.
	return id == inventory.ID || (inventory.Renamed && id == inventory.LiveID)
}

// NotOwned reports whether the inventory policy makes the applier skip the copy.
func NotOwned(t *target.Sync, c target.PlacedObject) bool {
	live := t.LiveOf(c)
	return live != nil && !MayTouch(t, live)
}

// Entries lists what a ResourceGroup on a cluster holds.
func Entries(group *tree.Node) (ids []known.ID) {
	for _, entry := range group.Get("spec", "resources").Items() {
		id := known.ID{Namespace: entry.Get("namespace").Str(), Name: entry.Get("name").Str()}
		id.Group, id.Kind = strings.TrimSpace(entry.Get("group").Str()), strings.TrimSpace(entry.Get("kind").Str())
		if id.Kind != "" && id.Name != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// Recorded returns what the snapshot shows in the sync's inventory, each with its live object if it has that.
func Recorded(t *target.Sync) map[known.ID]*manifest.Object {
	recorded := map[known.ID]*manifest.Object{}
	inventory := InventoryOf(t)
	group := t.Live.Get(inventory.Group)
	if !inventory.Known || inventory.Renamed || group == nil {
		return recorded
	}
	for _, id := range Entries(group.Tree()) {
		if !t.Live.Lacks(id) {
			recorded[id] = t.Live.Get(id)
		}
	}
	return recorded
}

// AppliedInBase returns what the sync applied in the base, less what the snapshot's inventory speaks for.
func AppliedInBase(t *target.Sync) map[known.ID]*manifest.Object {
	applied := t.AppliedInBase()
	hasRecord := t.Live.Get(InventoryOf(t).Group) != nil
	for id := range applied {
		switch live := t.Live.Get(id); {
		case live == nil:
		case hasRecord:
			delete(applied, id)
		default:
			applied[id] = live
		}
	}
	return applied
}

// Prune says what becomes of an object that has left the sync. live may be nil.
func Prune(t *target.Sync, id known.ID, live *manifest.Object) target.PruneAction {
	switch {
	case live != nil && (Keep.On(live) || Detach.On(live)):
		return target.Kept
	case live != nil && !MayTouch(t, live):
		return target.Foreign
	case id == target.NamespaceID(InventoryOf(t).Group.Namespace) && !t.Declaration.Removed:
		return target.HoldsInventory
	default:
		return target.Deleted
	}
}

// Either of these annotations keeps an object from being pruned.
var (
	Keep   = applier.Annotation{Key: known.OnRemove, Value: "keep"}
	Detach = applier.Annotation{Key: known.Deletion, Value: "detach"}
)
