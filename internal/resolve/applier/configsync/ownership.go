package configsync

import (
	"cmp"
	"path"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Inventory implements cliutils.Layout. Each RootSync and RepoSync has one, and only a RootSync takes from others.
func (*layout) Inventory(t *target.Sync) cliutils.Inventory {
	sync := SyncID(t)
	inventory := cliutils.Inventory{
		Group: known.ID{GroupKind: known.ResourceGroup, Namespace: sync.Namespace, Name: sync.Name},
		ID:    sync.Namespace + "_" + sync.Name, Policy: settings.ForceAdopt, Known: true,
	}
	if IsRepoSync(t) {
		inventory.Policy = settings.Adopt
	}
	return inventory
}

// IsUnmanaged reports whether the object tells Config Sync to leave it alone.
func IsUnmanaged(o *target.Object) bool {
	mode, _ := o.Annotation(known.Managed)
	return mode == "disabled"
}

// managerOf returns the RootSync or RepoSync that manages a live object.
func managerOf(live *manifest.Object) (sync known.ID, managed bool) {
	mode, _ := live.Annotation(known.Managed)
	manager, _ := live.Annotation(known.ManagerMark)
	if id, marked := live.Annotation(known.ResourceIDMark); mode != "enabled" || manager == "" ||
		marked && id != resourceID(snapshot.IDOf(live)) {
		return sync, false
	}
	scope, name, named := strings.Cut(manager, "_")
	sync = known.ID{GroupKind: known.RepoSync, Namespace: scope, Name: "repo-sync"}
	if scope == ":root" {
		sync = known.ID{GroupKind: known.RootSync, Namespace: known.ControllerNamespace, Name: "root-sync"}
	}
	if named {
		sync.Name = name
	}
	return sync, true
}

// resourceID tells an object that Config Sync marked from one that copied its marks.
func resourceID(id known.ID) string {
	return id.Group + "_" + strings.ToLower(id.Kind) + "_" + strings.TrimPrefix(id.Namespace+"_"+id.Name, "_")
}

// AddedAnnotationBytes is the least that Config Sync's own annotations add to a copy.
func AddedAnnotationBytes(t *target.Sync, c target.PlacedObject) (size int) {
	const commitLength = 40
	owner := cliutils.InventoryOf(t)
	for key, value := range map[string]string{
		known.Managed: "enabled", known.OwningInventory: owner.ID, known.ResourceIDMark: resourceID(c.ID()),
		known.ManagerMark: cmp.Or(t.Settings.Namespace, ":root"), known.ConfigSyncGroup + "/git-context": `{"repo":""}`,
		known.SourcePath:                       path.Base(c.Doc.File.Name),
		known.ConfigManagementGroup + "/token": strings.Repeat("0", commitLength),
	} {
		if !c.HasAnnotation(key) {
			size += len(key) + len(value)
		}
	}
	return size
}

// ConflictingManager returns the other RootSync or RepoSync that manages a live object.
func ConflictingManager(t *target.Sync, live *manifest.Object) (known.ID, bool) {
	sync, managed := managerOf(live)
	return sync, managed && !t.FromBase(live) && sync != SyncID(t)
}

// NotOwned reports whether Config Sync would skip the copy because the live object is not its own.
func NotOwned(t *target.Sync, c target.PlacedObject) bool {
	live := t.LiveOf(c)
	if live == nil {
		return false
	}
	_, contested := ConflictingManager(t, live)
	return !cliutils.MayTouch(t, live) || (contested && IsRepoSync(t))
}

// previous returns what the sync applied last time, by its inventory, its marks on live objects and the base.
func previous(t *target.Sync) map[known.ID]*manifest.Object {
	applied := cliutils.Recorded(t)
	for _, live := range t.Live.All() {
		if sync, managed := managerOf(live); managed && sync == SyncID(t) {
			applied[snapshot.IDOf(live)] = live
		} else if managed {
			delete(applied, snapshot.IDOf(live))
		}
	}
	for id, object := range cliutils.AppliedInBase(t) {
		if _, contested := ConflictingManager(t, object); !contested {
			applied[id] = object
		}
	}
	return applied
}
