package target

import (
	"slices"
	"sync"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/snapshot"
)

// Base is what a sync's cluster runs before a change, as an earlier revision declares it.
type Base struct {
	// Sync is the same sync in that revision, and nil if it is new.
	Sync *Target

	cluster *Cluster
	refused map[*Object]bool
	// stored maps a Copy to its *manifest.Object as the cluster holds it.
	stored sync.Map
}

// NewBase returns the past of a sync and of its cluster; either may be nil.
// The refused objects had errors, so the cluster is not known to hold them.
func NewBase(sync *Target, cluster *Cluster, refused map[*Object]bool) *Base {
	return &Base{Sync: sync, cluster: cluster, refused: refused}
}

// KnowsPast reports whether a snapshot or a base tells of what the cluster holds.
func (t *Target) KnowsPast() bool { return t.Live != nil || t.Base != nil }

// FromBase reports whether a live object is a manifest of the base, and not the
// cluster's own record. Such a one lacks what the server and controllers add.
func (t *Target) FromBase(live *manifest.Object) bool {
	if live == nil || t.Base == nil {
		return false
	}
	recorded := t.Live.Get(snapshot.IDOf(live))
	return recorded == nil || recorded.Doc != live.Doc
}

// Earlier returns the copy as the base declares it, in this sync or else in another of the cluster.
func (t *Target) Earlier(c Copy) (Applied, bool) {
	if t.Base == nil || t.Base.cluster == nil {
		return Applied{}, false
	}
	var found Applied
	for _, earlier := range t.Base.cluster.Find(c.ID()) {
		// Of an object that is declared twice, the later one stays.
		if !earlier.Unsure && sharesCluster(Applied{c, t}, earlier) && (earlier.By == t.Base.Sync || found.By == nil || found.By != t.Base.Sync) {
			found = earlier
		}
	}
	return found, found.By != nil
}

// sharesCluster compares by name, since each revision numbers the clusters of its selectors anew.
func sharesCluster(a, b Applied) bool {
	if a.On == a.By.Everywhere || b.On == b.By.Everywhere {
		return true
	}
	names := b.By.ClusterNames(b.On)
	return slices.ContainsFunc(a.By.ClusterNames(a.On), func(name string) bool { return slices.Contains(names, name) })
}

// Refused reports whether an object of the base had an error there.
func (b *Base) Refused(o *Object) bool { return b.refused[o] }

// liveInBase returns what the copy would update according to the base, or nil.
func (t *Target) liveInBase(c Copy) *manifest.Object {
	earlier, found := t.Earlier(c)
	if !found || t.Base.Refused(earlier.Object) || t.Applier.Recreates.Of(c.Object.Object) {
		return nil
	}
	return t.Base.asStored(earlier.Copy)
}

// applied returns what the sync applied in the base.
func (b *Base) applied() map[known.ID]*manifest.Object {
	objects := map[known.ID]*manifest.Object{}
	if b == nil || b.Sync == nil {
		return objects
	}
	for _, c := range b.Sync.Copies {
		if b.Sync.Actuates(c) && !c.Unsure && !b.Refused(c.Object) {
			objects[c.ID()] = b.asStored(c)
		}
	}
	return objects
}

func (b *Base) asStored(c Copy) *manifest.Object {
	if c.Namespace == c.Object.Namespace && !c.HasStatus && !c.Is(known.CRD) {
		return c.Object.Object
	}
	cached, found := b.stored.Load(c)
	if !found {
		cached, _ = b.stored.LoadOrStore(c, storedForm(c))
	}
	return cached.(*manifest.Object)
}

// storedForm gives a copy its namespace, and of a status only what follows from the manifest.
func storedForm(c Copy) *manifest.Object {
	root := c.Tree()
	content, metadata := root.Object(), root.Get("metadata").Object()
	if delete(metadata, "namespace"); c.Namespace != "" {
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
