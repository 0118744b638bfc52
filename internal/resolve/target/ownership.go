package target

import (
	"cmp"
	"path"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/snapshot"
)

// Owner is the inventory under which a package is applied.
type Owner struct {
	// Group is the ResourceGroup on the cluster.
	Group known.ID
	ID    string
}

// Owner returns false if the applier keeps no inventory, or the package does not say which.
func (t *Sync) Owner() (Owner, bool) {
	if sync := t.SyncID(); t.Applier.Inventory == applier.SyncInventory {
		return Owner{known.ID{GroupKind: known.ResourceGroup, Namespace: sync.Namespace, Name: sync.Name}, sync.Namespace + "_" + sync.Name}, true
	}
	inventory, complete := t.Inventory()
	group := known.ID{GroupKind: known.ResourceGroup, Namespace: inventory.Namespace.Value, Name: inventory.Name.Value}
	return Owner{group, inventory.ID.Value}, complete && t.Applier.Inventory == applier.PackageInventory
}

// LiveInventoryID returns the id of kpt's inventory on the cluster, if the package gives it another.
func (t *Sync) LiveInventoryID() (string, bool) {
	owner, owned := t.Owner()
	live := t.Live.Get(owner.Group)
	if !owned || live == nil || t.Applier.Inventory != applier.PackageInventory {
		return "", false
	}
	id, labelled := live.Label(known.InventoryID)
	return id, labelled && id != owner.ID
}

// Actuates reports whether the copy is in the set that the applier orders and sends. kpt's inventory is not.
func (t *Sync) Actuates(c PlacedObject) bool {
	return t.Sends(c.Object) && c.Name != "" && (t.Applier.Inventory != applier.PackageInventory || !c.Is(known.ResourceGroup))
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

// Policy returns the inventory policy that the applier follows.
func (t *Sync) Policy() settings.InventoryPolicy {
	switch {
	case t.Applier.Inventory == applier.PackageInventory:
		return t.Settings.InventoryPolicy
	case t.IsRepoSync():
		return settings.Adopt
	default:
		return settings.ForceAdopt
	}
}

// MayTouch reports whether the inventory policy lets the applier change or delete a live object.
func (t *Sync) MayTouch(live *manifest.Object) bool {
	owner, owned := t.Owner()
	former, changed := t.LiveInventoryID()
	switch id, marked := live.Annotation(known.OwningInventory); {
	case !owned || t.FromBase(live) || t.Policy() == settings.ForceAdopt:
		return true
	case !marked:
		return t.Policy() == settings.Adopt
	default:
		// A changed id is one fault, not one for each object.
		return id == owner.ID || changed && id == former
	}
}

// Manager returns the RootSync or RepoSync that manages a live object.
func Manager(live *manifest.Object) (sync known.ID, managed bool) {
	mode, _ := live.Annotation(known.Managed)
	manager, _ := live.Annotation(known.ManagerMark)
	if id, marked := live.Annotation(known.ResourceIDMark); mode != "enabled" || manager == "" || marked && id != resourceID(snapshot.IDOf(live)) {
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
func (t *Sync) AddedAnnotationBytes(c PlacedObject) (size int) {
	const commitLength = 40
	owner, _ := t.Owner()
	for key, value := range map[string]string{
		known.Managed: "enabled", known.OwningInventory: owner.ID, known.ResourceIDMark: resourceID(c.ID()),
		known.ManagerMark: cmp.Or(t.Settings.Namespace, ":root"), known.ConfigSyncGroup + "/git-context": `{"repo":""}`,
		known.ConfigManagementGroup + "/source-path": path.Base(c.Doc.File.Name), known.ConfigManagementGroup + "/token": strings.Repeat("0", commitLength),
	} {
		if !c.HasAnnotation(key) {
			size += len(key) + len(value)
		}
	}
	return size
}

// ConflictingManager returns the other sync that manages a live object, under Config Sync.
func (t *Sync) ConflictingManager(live *manifest.Object) (known.ID, bool) {
	sync, managed := Manager(live)
	return sync, managed && !t.FromBase(live) && t.Applier.Inventory == applier.SyncInventory && sync != t.SyncID()
}

// NotOwned reports whether the applier would skip the copy because the live object is not its own.
func (t *Sync) NotOwned(c PlacedObject) bool {
	live := t.LiveOf(c)
	if live == nil {
		return false
	}
	_, contested := t.ConflictingManager(live)
	return !t.MayTouch(live) || contested && t.IsRepoSync()
}

// IsCreateOnly reports whether the applier would only create the object, and never change it.
func (t *Sync) IsCreateOnly(o *Object) bool {
	return t.Applier.CreateOnly.On(o.Object) || t.Applier.OnlyInstalls.Of(o.Object) && !t.Declaration.UpdatesCRDs
}

// NeverUpdates reports whether the copy exists and is only ever created, so that the applier does not send it.
func (t *Sync) NeverUpdates(c PlacedObject) bool {
	return t.IsCreateOnly(c.Object) && t.LiveOf(c) != nil
}

// SyncOverride returns spec.override of the source's own RootSync or RepoSync, as the
// repository, the cluster or else the package has it.
func (t *Sync) SyncOverride() *tree.Node {
	if declared := t.Declaration.Object; declared != nil && declared.Is(t.SyncID().GroupKind) {
		return declared.Tree().Get("spec", "override")
	}
	if live := t.Live.Get(t.SyncID()); live != nil {
		return live.Tree().Get("spec", "override")
	}
	for declared := range t.Find(t.SyncID()) {
		return declared.Tree().Get("spec", "override")
	}
	return nil
}
