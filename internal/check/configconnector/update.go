package configconnector

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Update is a manifest that would be applied over an existing object.
type Update struct {
	target.PlacedObject
	Live *manifest.Object

	sync *target.Sync
	kind kind
}

// Change is a field that differs between the two.
type Change struct {
	Path diag.Path
	// Before is nil if the field was not set, and After if it no longer is.
	Before, After *tree.Node
	// Refused is set if the webhook refuses the change. Otherwise it is left to the controller, which cannot make it.
	Refused bool
}

// Updates returns those that a sync would make to Config Connector's objects.
func Updates(t *target.Sync) (updates []Update) {
	if !t.KnowsPast() {
		return nil
	}
	kinds := Kinds{}
	for i, c := range t.Placed {
		if !Manages(c.GVK.Group) {
			continue
		}
		if live := t.LiveOf(c); live != nil && !t.Plan().Skipped[i] && !t.ApplyOf(c.Object).CreateOnly {
			updates = append(updates, Update{PlacedObject: c, Live: live, sync: t, kind: kinds.of(c.Object)})
		}
	}
	return updates
}

// differs reports whether the apply would leave the field at a path with another value than it has.
func (u Update) differs(path diag.Path, before, after *tree.Node) bool {
	switch {
	case before.IsSet() && after.IsSet():
		return !reflect.DeepEqual(before.Plain(), after.Plain()) && u.isKnown(path)
	case before.IsSet():
		return u.removes(path)
	default:
		// Config Connector writes fields back, so only the cluster's own record shows that one is unset.
		return after.IsSet() && !u.sync.FromBase(u.Live) && u.isKnown(path)
	}
}

// isKnown reports whether neither side has a value there that only the cluster knows.
func (u Update) isKnown(path diag.Path) bool {
	earlier, found := u.sync.Earlier(u.PlacedObject)
	return !u.Unknown.Touches(path) && (!found || !u.sync.FromBase(u.Live) || !earlier.Unknown.Touches(path))
}

// removes reports whether leaving a field out of the manifest unsets it, as it does if the applier alone has set it.
func (u Update) removes(path diag.Path) bool {
	if u.sync.FromBase(u.Live) {
		return true
	}
	if !u.sync.ServerSide {
		text, _ := u.Live.Annotation(corev1.LastAppliedConfigAnnotation)
		applied, _, _ := tree.ParseJSON([]byte(text))
		return applied.At(path).IsSet()
	}
	removed := false
	for _, entry := range u.Live.Metadata.Get("managedFields").Items() {
		owned := entry.Get("fieldsV1")
		for _, step := range path {
			owned = owned.Get("f:" + step.Key)
		}
		if owned != nil {
			if removed = slices.Contains(u.sync.Applier.FieldManagers, entry.Get("manager").Str()); !removed {
				return false
			}
		}
	}
	return removed
}
