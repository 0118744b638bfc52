package target

import (
	"cmp"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/support/memo"
)

// Base is what a sync's cluster runs before a change, as an earlier revision declares it.
type Base struct {
	// Sync is the same sync in that revision, and nil if it is new. Cluster is nil if that is new too.
	Sync    *Sync
	Cluster *Cluster
	// Successors maps each sync of that revision to what it is now, if the two can be compared.
	Successors map[*Sync]*Sync
	// Refused holds the objects that had errors, so that the cluster is not known to hold them.
	Refused map[*Object]bool

	// stored holds copies as the cluster stores them.
	stored memo.Map[PlacedObject, *manifest.Object]
}

// KnowsPast reports whether a snapshot or a base tells of what the cluster holds.
func (t *Sync) KnowsPast() bool { return t.Live != nil || t.Base != nil }

// FromBase reports whether a live object is a manifest of the base, and not the
// cluster's own record. Such a one lacks what the server and controllers add.
func (t *Sync) FromBase(live *manifest.Object) bool {
	if live == nil || t.Base == nil {
		return false
	}
	recorded := t.Live.Get(snapshot.IDOf(live))
	return recorded == nil || recorded.Doc != live.Doc
}

// Earlier returns the copy as the base declares it, in this sync or else in another of the
// cluster. It returns false for a new one, and for one that the other sync deletes first.
func (t *Sync) Earlier(c PlacedObject) (ClusterObject, bool) {
	if t.Base == nil || t.Base.Cluster == nil {
		return ClusterObject{}, false
	}
	var found ClusterObject
	for _, earlier := range t.Base.declarationsOf(c) {
		// Of an object that is declared twice, the later one stays.
		if earlier.IsComparable() && sharesCluster(ClusterObject{c, t}, earlier) &&
			(earlier.By == t.Base.Sync || found.By == nil || found.By != t.Base.Sync) {
			found = earlier
		}
	}
	other := t.Base.Successors[found.By]
	if other != nil && other.Declaration != t.Declaration && other.Deletes(found.PlacedObject) {
		return ClusterObject{}, false
	}
	return found, found.By != nil
}

func (b *Base) declarationsOf(c PlacedObject) []ClusterObject {
	found := b.Cluster.Find(c.ID())
	if len(found) > 0 || b.Sync == nil || c.Object.Namespace != "" {
		return found
	}
	// A CRD that comes or goes changes which namespace an object is taken to have.
	for _, namespace := range []string{"", b.Sync.Settings.Namespace, "default"} {
		for earlier := range b.Sync.Find(known.ID{GroupKind: c.GroupKind(), Namespace: namespace, Name: c.Name}) {
			if earlier.Object.Namespace == "" && earlier.Scope != c.Scope && (earlier.Scope == catalog.UnknownScope || c.Scope == catalog.UnknownScope) {
				return []ClusterObject{{earlier, b.Sync}}
			}
		}
	}
	return nil
}

// Deletes reports whether the sync would delete what it applied in the base.
func (t *Sync) Deletes(earlier PlacedObject) bool {
	id := earlier.ID()
	if len(t.byID[id]) > 0 || t.MayHaveMissed(id.Kind, id.Name) {
		return false
	}
	return t.pruneActionOf(id, storedForm(earlier)) == Deleted
}

// Removed returns what is left of a sync that a change removes: no objects, and the
// base's as prune candidates. cluster holds the syncs that remain, and may be nil.
func Removed(base *Sync, cluster *Cluster, removal string, s settings.Settings) (*Sync, error) {
	declaration := *base.Declaration
	declaration.Unchecked = base.WhyUnchecked()
	declaration.Removed, declaration.Removal, declaration.Faults = true, removal, nil
	t, err := Resolve(Input{
		Package: &source.Package{Dir: base.Package.Dir}, Settings: s, Choice: base.Choice,
		Library: base.Library, Declaration: &declaration,
	})
	if err == nil {
		t.Cluster = cmp.Or(cluster, NewCluster(base.Cluster.Name, nil))
	}
	return t, err
}

// IsSameAs reports whether two copies have the same content, however it is laid out.
func (c PlacedObject) IsSameAs(other PlacedObject) bool {
	if c.Content() == other.Content() {
		return true
	}
	content := func(c PlacedObject) map[string]any {
		object := c.Tree().Object()
		unstructured.RemoveNestedField(object, "metadata", "namespace")
		return object
	}
	return reflect.DeepEqual(content(c), content(other))
}

// sharesCluster compares by name, since each revision numbers the clusters of its selectors anew.
func sharesCluster(a, b ClusterObject) bool {
	if a.On == a.By.Everywhere || b.On == b.By.Everywhere {
		return true
	}
	names := b.By.ClusterNames(b.On)
	return slices.ContainsFunc(a.By.ClusterNames(a.On), func(name string) bool { return slices.Contains(names, name) })
}

// liveInBase returns what the copy would update according to the base, or nil.
func (t *Sync) liveInBase(c PlacedObject) *manifest.Object {
	earlier, found := t.Earlier(c)
	if !found || t.Base.Refused[earlier.Object] {
		return nil
	}
	if t.Applier.Recreates.Of(c.Object.Object) || c.DiffersOnUpgrade {
		return nil
	}
	return t.Base.asStored(earlier.PlacedObject)
}

// AppliedInBase returns what the sync applied in the base, and may now have to prune.
func (t *Sync) AppliedInBase() map[known.ID]*manifest.Object {
	objects, b := map[known.ID]*manifest.Object{}, t.Base
	if b == nil || b.Sync == nil || t.Package.Partial {
		return objects
	}
	added := t.added()
	for _, c := range b.Sync.Placed {
		id, file := c.ID(), c.Doc.File
		wasApplied := b.Sync.Actuates(c) && c.IsComparable() && !b.Refused[c.Object]
		if !wasApplied || source.MatchAny(t.Settings.Exclude, file.Name, file.Absolute) {
			continue
		}
		if stays := len(t.byID[id]) > 0; stays && c.hasOpenNamespace() || !stays && added.mayHold(c) {
			continue
		}
		objects[id] = b.asStored(c)
	}
	return objects
}

// IsComparable reports whether the object can be found in another revision. An unknown name or
// namespace is no obstacle: where it is written alike on both sides, it is taken to be the same.
func (o *Object) IsComparable() bool { return !o.PlacementUnknown || len(o.Unknown) > 0 }

// hasOpenNamespace reports whether only the cluster, or whoever applies the copy, knows its namespace.
func (c PlacedObject) hasOpenNamespace() bool {
	return c.Scope != catalog.ClusterScoped && (c.Namespace == "" || c.Unknown.Covers(diag.AtNamespace)) ||
		c.Scope == catalog.UnknownScope && c.Object.Namespace == ""
}

// added holds the objects that a sync has and its base has not. An unknown name is left empty.
type added map[known.ID][]PlacedObject

// added includes the objects that are now marked to be skipped, since that also keeps them from being pruned.
func (t *Sync) added() added {
	all := added{}
	add := func(c PlacedObject) {
		key := known.ID{GroupKind: c.GroupKind()}
		if !c.Unknown.Covers(diag.AtName) {
			key.Name = c.Name
		}
		all[key] = append(all[key], c)
	}
	for _, c := range t.Placed {
		if len(t.Base.Sync.byID[c.ID()]) == 0 {
			add(c)
		}
	}
	for _, o := range t.All {
		if t.Applier.Skips.Of(o.Object) {
			add(PlacedObject{Object: o, Namespace: o.Namespace})
		}
	}
	return all
}

// mayHold reports whether one of them may be an object of the base, whose name or namespace is now spelt otherwise.
func (a added) mayHold(earlier PlacedObject) bool {
	fits := func(c PlacedObject) bool {
		return c.Namespace == earlier.Namespace || c.hasOpenNamespace() || earlier.hasOpenNamespace()
	}
	kind := earlier.GroupKind()
	if !earlier.Unknown.Covers(diag.AtName) {
		return slices.ContainsFunc(slices.Concat(a[known.ID{GroupKind: kind, Name: earlier.Name}], a[known.ID{GroupKind: kind}]), fits)
	}
	for key, copies := range a {
		if key.GroupKind == kind && slices.ContainsFunc(copies, fits) {
			return true
		}
	}
	return false
}

func (b *Base) asStored(c PlacedObject) *manifest.Object {
	return b.stored.Get(c, func() *manifest.Object { return storedForm(c) })
}

// storedForm gives a copy its namespace, and of a status only what follows from the manifest.
func storedForm(c PlacedObject) *manifest.Object {
	if c.Namespace == c.Object.Namespace && !c.HasStatus && !c.Is(known.CRD) {
		return c.Object.Object
	}
	root := c.Tree()
	content, metadata := root.Object(), root.Get("metadata").Object()
	delete(metadata, "namespace")
	if c.Namespace != "" {
		metadata["namespace"] = c.Namespace
	}
	content["metadata"] = metadata
	delete(content, "status")
	if c.Is(known.CRD) {
		for _, version := range root.Get("spec", "versions").Items() {
			if version.Get("storage").Bool() {
				content["status"] = map[string]any{"storedVersions": []string{version.Get("name").Str()}}
			}
		}
	}
	if changed, err := tree.From(content); err == nil {
		if stored, ok := c.Embedded(changed); ok {
			return stored
		}
	}
	return c.Object.Object
}
