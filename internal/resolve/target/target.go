// Package target works out what each cluster would receive from a package:
// the applier, each kind's scope, selection, inheritance and defaults. It
// reports nothing, and resolves what it can of a package that has faults.
package target

import (
	"bytes"
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/snapshot"
)

// Sync is a package as its applier would see it. Rules only read it.
type Sync struct {
	Choice
	Declaration *follow.Declaration
	// Cluster holds this sync and the others that go to the same cluster.
	Cluster  *Cluster
	Settings settings.Settings
	Package  *source.Package
	// Layout is the applier's own view of the package.
	Layout     Layout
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
	// Unrendered counts the objects left aside in kustomizations that the applier would not build.
	Unrendered int

	// Clusters are those evaluated, and Everywhere is the set of them all.
	Clusters   []NamedCluster
	Everywhere clusterset.Set
	// Placed is the final set: each object once for every namespace that it ends up in.
	Placed []PlacedObject
	// ImpliesNamespaces is set if the applier creates the Namespaces that the objects use without declaring.
	ImpliesNamespaces bool
	// NamespacedOnly is set if the applier may not apply cluster-scoped objects.
	NamespacedOnly bool

	index  *scan.Index
	byKind map[schema.GroupKind][]*Object
	byID   map[known.ID][]int32
	lazy   *lazyPlan

	unappliedCRDs []*catalog.CRD
}

// Object is a manifest with what was resolved of it.
type Object struct {
	*manifest.Object
	catalog.Type
	// Local is set on what no applier sends: local config and Kptfiles.
	Local bool
	// Unsent is set on a declared object that the applier reads and does not send, such as one that a later
	// object overrides.
	Unsent bool
	// IsInventory is set on the object in which the applier records what it has applied.
	IsInventory bool
	// DiffersOnUpgrade is set if an upgrade may render the object differently from a first install.
	DiffersOnUpgrade bool
	// On holds the clusters that select the object.
	On clusterset.Set
	// SelectedElsewhere is set if On is empty, and another sync of the run checks the object for its clusters.
	SelectedElsewhere bool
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
func (t *Sync) Sends(o *Object) bool { return !o.Local && !o.Unsent && o.On != "" }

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

// Passages finds a word in any file of the repository, if one is searched.
func (t *Sync) Passages(word string) []scan.Passage {
	if t.index == nil {
		return nil
	}
	return t.index.Passages(word)
}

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
