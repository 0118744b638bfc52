// Package target works out what each cluster would receive from a package:
// the applier, each kind's scope, selection, inheritance and defaults. It
// reports nothing, and resolves what it can of a package that has faults.
package target

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/snapshot"
)

// Sync is a package as its applier would see it. Rules only read it.
type Sync struct {
	Choice
	Declaration *Declaration
	// Cluster holds this sync and the others that go to the same cluster.
	Cluster  *Cluster
	Settings settings.Settings
	Package  *source.Package
	// Format is set under Config Sync only.
	Format     settings.SourceFormat
	ServerSide bool
	Version    release.Version
	// Features are the release of Version, with the feature gates of the settings.
	Features release.Features
	Catalog  *catalog.Catalog
	Library  *catalog.Library
	Pins     catalog.Pins
	// Live is nil without a snapshot.
	Live *snapshot.Snapshot
	Past

	// Documents are those that the applier reads, and Defects what in them is no object.
	Documents []*manifest.Document
	Defects   []manifest.Defect
	// All holds every object in them, and Declared those that are not Local.
	All, Declared []*Object
	// Unrendered counts the objects left aside in kustomizations that Config Sync would not build.
	Unrendered int

	Inventories []Inventory
	// Clusters are those evaluated, and Everywhere is the set of them all.
	Clusters   []NamedCluster
	Everywhere clusterset.Set
	// Selectors holds the ClusterSelectors and NamespaceSelectors.
	Selectors []*Selector
	// Tree is set for a hierarchy.
	Tree *Tree
	// Placed is the final set: each object once for every namespace that it ends up in.
	Placed []PlacedObject

	index     *scan.Index
	byKind    map[schema.GroupKind][]*Object
	byID      map[known.ID][]int32
	selectors map[known.ID]*Selector
	lazy      *lazyPlan
}

// Object is a manifest with what was resolved of it.
type Object struct {
	*manifest.Object
	catalog.Type
	// Local is set on what no applier sends: local config and Kptfiles.
	Local bool
	// Unmanaged is set if the object tells Config Sync to leave it alone.
	Unmanaged bool
	// Overridden is set if the applier sends a later object of the same identity in its place.
	Overridden bool
	// On holds the clusters that select the object.
	On clusterset.Set
	// PlacementUnknown is set if a fault keeps knvet from telling where the object goes.
	// It is checked by itself, but not against others.
	PlacementUnknown bool
	// Unknown holds the values that are not judged, and Encrypted is set if the applier would leave them encrypted.
	Unknown   manifest.Unknown
	Encrypted bool
}

// PlacedObject is an object in one namespace, which is "" if it has none or that is unknown.
type PlacedObject struct {
	*Object
	Namespace string
	On        clusterset.Set
}

// ID identifies the copy on a cluster.
func (c PlacedObject) ID() known.ID {
	return known.ID{GroupKind: c.GroupKind(), Namespace: c.Namespace, Name: c.Name}
}

// Sends reports whether the applier would send the object to some cluster.
func (t *Sync) Sends(o *Object) bool {
	if t.Applier.SelectsObjects && (known.IsDirective(o.GroupKind()) || o.Unmanaged) {
		return false
	}
	return !o.Local && !o.Overridden && o.On != ""
}

// DropsUnknownFields reports whether the applier leaves out the fields that the object's kind lacks, and sends the rest.
func (t *Sync) DropsUnknownFields(o *Object) bool {
	return t.Applier.DropsUnknownField != nil && t.Applier.DropsUnknownField(o.Object, t.MethodOf(o))
}

// Selected yields the declared objects that some cluster selects.
func (t *Sync) Selected() iter.Seq[*Object] {
	return t.where(func(o *Object) bool { return o.On != "" })
}

// Applied yields the objects that the applier would send to some cluster.
func (t *Sync) Applied() iter.Seq[*Object] { return t.where(t.Sends) }

func (t *Sync) where(keep func(*Object) bool) iter.Seq[*Object] {
	return func(yield func(*Object) bool) {
		for _, object := range t.Declared {
			if keep(object) && !yield(object) {
				return
			}
		}
	}
}

// OfKind returns the declared objects of a kind.
func (t *Sync) OfKind(kind schema.GroupKind) []*Object { return t.byKind[kind] }

// Find yields the copies that have the identity: several, if clusters differ or one is declared twice.
func (t *Sync) Find(id known.ID) iter.Seq[PlacedObject] {
	return func(yield func(PlacedObject) bool) {
		for _, i := range t.byID[id] {
			if !yield(t.Placed[i]) {
				return
			}
		}
	}
}

// Duplicates yields each set of two or more copies that share an identity.
func (t *Sync) Duplicates() iter.Seq[[]PlacedObject] {
	return func(yield func([]PlacedObject) bool) {
		if len(t.byID) == len(t.Placed) {
			return
		}
		for i, c := range t.Placed {
			if same := t.byID[c.ID()]; len(same) > 1 && int(same[0]) == i && !yield(slices.Collect(t.Find(c.ID()))) {
				return
			}
		}
	}
}

// MayHaveMissed reports whether something that could not be read has all these
// words in it. If so, an object's absence proves nothing.
func (t *Sync) MayHaveMissed(words ...string) bool {
	hasWords := func(d *manifest.Document) bool {
		return d.Data == nil || !slices.ContainsFunc(words, func(word string) bool { return !bytes.Contains(d.Data, []byte(word)) })
	}
	return t.Package.RenderFailure != nil || t.Package.Unbuilt || t.Unrendered > 0 ||
		slices.ContainsFunc(t.Defects, func(d manifest.Defect) bool { return hasWords(d.Doc) })
}

// IsRepoSync reports whether the source is a namespace's own.
func (t *Sync) IsRepoSync() bool {
	return t.Applier.Inventory == applier.SyncInventory && t.Settings.Namespace != ""
}

// SyncID identifies the RootSync or RepoSync that syncs the source. Its name may be assumed.
func (t *Sync) SyncID() known.ID {
	if t.IsRepoSync() {
		return known.ID{GroupKind: known.RepoSync, Namespace: t.Settings.Namespace, Name: cmp.Or(t.Settings.SyncName, "repo-sync")}
	}
	return known.ID{GroupKind: known.RootSync, Namespace: known.ControllerNamespace, Name: cmp.Or(t.Settings.SyncName, "root-sync")}
}
