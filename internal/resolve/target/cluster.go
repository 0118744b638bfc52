package target

import (
	"iter"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/support/memo"
)

// Cluster is the syncs that go to one cluster. They see each other's objects.
type Cluster struct {
	Name  string
	Syncs []*Sync
	// Unapplied holds the loose files and the packages that no sync names, as one cluster. It may be nil.
	Unapplied *Cluster

	byKind func() map[schema.GroupKind][]ClusterObject
	// byID indexes a kind only once one of its objects is looked for.
	byID              memo.Map[schema.GroupKind, map[known.ID][]ClusterObject]
	products          func() *productIndex
	gaps              func() *gapIndex
	impliedNamespaces func() map[string]bool
	// shared holds the values of every Shared.
	shared memo.Map[any, any]
}

// ClusterObject is an object on a cluster, with the sync that applies it.
type ClusterObject struct {
	PlacedObject
	By *Sync
}

// NewCluster puts syncs on one cluster.
func NewCluster(name string, syncs []*Sync) *Cluster {
	c := newIndex(name, syncs)
	for _, t := range syncs {
		t.Cluster = c
	}
	return c
}

// FindUnapplied gives each cluster of a run its Unapplied.
func FindUnapplied(syncs []*Sync) {
	var unapplied []*Sync
	for _, t := range syncs {
		if t.Declaration.Loose || t.Declaration.Searched && !t.Declaration.IsKnown() && len(t.Cluster.Syncs) == 1 {
			unapplied = append(unapplied, t)
		}
	}
	index := newIndex("", unapplied)
	for _, t := range syncs {
		t.Cluster.Unapplied = index
	}
}

func newIndex(name string, syncs []*Sync) *Cluster {
	c := &Cluster{Name: name, Syncs: syncs}
	c.byKind = sync.OnceValue(c.groupByKind)
	c.products = sync.OnceValue(c.indexProducts)
	c.gaps = sync.OnceValue(c.indexGaps)
	c.impliedNamespaces = sync.OnceValue(c.findImpliedNamespaces)
	return c
}

// Objects yields all that the cluster's syncs apply.
func (c *Cluster) Objects() iter.Seq[ClusterObject] {
	return func(yield func(ClusterObject) bool) {
		for _, t := range c.Syncs {
			for _, object := range t.Placed {
				if t.Sends(object.Object) && !yield(ClusterObject{object, t}) {
					return
				}
			}
		}
	}
}

func (c *Cluster) groupByKind() map[schema.GroupKind][]ClusterObject {
	byKind := map[schema.GroupKind][]ClusterObject{}
	for object := range c.Objects() {
		byKind[object.GroupKind()] = append(byKind[object.GroupKind()], object)
	}
	return byKind
}

// OfKind returns the objects of a kind that the cluster's syncs apply.
func (c *Cluster) OfKind(kind schema.GroupKind) []ClusterObject { return c.byKind()[kind] }

// Find returns each declaration of an object among the cluster's syncs.
func (c *Cluster) Find(id known.ID) []ClusterObject {
	return c.byID.Get(id.GroupKind, func() map[known.ID][]ClusterObject {
		byID := map[known.ID][]ClusterObject{}
		for _, applied := range c.OfKind(id.GroupKind) {
			byID[applied.ID()] = append(byID[applied.ID()], applied)
		}
		return byID
	})[id]
}

var (
	directDependencies = PerCluster(func(c *Cluster) map[string][]string {
		byName := map[string][]string{}
		for _, t := range c.Syncs {
			byName[t.Declaration.Name] = append(byName[t.Declaration.Name], t.Declaration.DependsOn...)
		}
		return byName
	})
	allDependencies Shared[*follow.Declaration, map[string]bool]
)

// WaitsFor reports whether a sync depends on another, however indirectly.
func (c *Cluster) WaitsFor(sync, other *follow.Declaration) bool {
	if len(sync.DependsOn) == 0 {
		return false
	}
	return allDependencies.Get(c, sync, func() map[string]bool {
		direct, awaited := directDependencies(c), map[string]bool{}
		for next := slices.Clone(sync.DependsOn); len(next) > 0; next = next[1:] {
			if !awaited[next[0]] {
				awaited[next[0]] = true
				next = append(next, direct[next[0]]...)
			}
		}
		return awaited
	})[other.Name]
}

var prunedObjects = PerCluster(func(c *Cluster) map[known.ID]bool {
	pruned := map[known.ID]bool{}
	for _, t := range c.Syncs {
		for _, candidate := range t.Pruned() {
			pruned[candidate.ID] = true
		}
	}
	return pruned
})

// Prunes reports whether one of the cluster's syncs would delete the object.
func (c *Cluster) Prunes(id known.ID) bool { return prunedObjects(c)[id] }

// SharedClusters returns the clusters where a copy of the sync is sure to meet an applied object.
// Each sync numbers its selected clusters apart.
func (t *Sync) SharedClusters(c PlacedObject, other ClusterObject) clusterset.Set {
	switch {
	case other.By == t:
		return c.On.And(other.On)
	case sharesCluster(ClusterObject{c, t}, other):
		return c.On
	default:
		return ""
	}
}
