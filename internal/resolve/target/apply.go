package target

import (
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/snapshot"
)

// ApplyOf says how the applier would send the object.
func (t *Sync) ApplyOf(o *Object) applier.Apply { return t.Applier.Apply(t, o) }

// GeneratesName reports whether the object has generateName in place of a name, and the applier takes that.
// A loose file may be a hook, or meant for kubectl create.
func (t *Sync) GeneratesName(o *Object) bool {
	asksForOne := o.Name == "" && !o.Metadata.Get("name").IsSet() && o.Metadata.Get("generateName").Str() != ""
	return asksForOne && (t.Declaration.Loose || t.ApplyOf(o).GeneratesName)
}

// Actuates reports whether the copy is in the set that the applier orders and sends.
func (t *Sync) Actuates(c PlacedObject) bool {
	return t.Sends(c.Object) && c.Name != "" && !c.IsInventory
}

// LiveOf returns the object that the copy would update, or nil: the snapshot's, or else the
// base's. A snapshot is of one cluster, so it says nothing of a copy that only some clusters get.
func (t *Sync) LiveOf(c PlacedObject) *manifest.Object {
	if !t.KnowsPast() || !c.IsComparable() || !t.Actuates(c) {
		return nil
	}
	if live := t.Live.Get(c.ID()); live != nil && c.On == t.Everywhere && !c.PlacementUnknown {
		return snapshot.Restored(live, c.Object.Object)
	}
	return t.liveInBase(c)
}

// NeverUpdates reports whether the copy exists and is only ever created, so that the applier does not send it.
func (t *Sync) NeverUpdates(c PlacedObject) bool {
	return t.KnowsPast() && t.ApplyOf(c.Object).CreateOnly && t.LiveOf(c) != nil
}
