package target

import (
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/support/memo"
)

// Cluster is the syncs that go to one cluster. They see each other's objects.
type Cluster struct {
	Name  string
	Syncs []*Sync

	// partial is set if some sync's objects are not all known.
	partial bool
	byKind  func() map[schema.GroupKind][]ClusterObject
	// byID indexes a kind only once one of its objects is looked for.
	byID   memo.Map[schema.GroupKind, map[known.ID][]ClusterObject]
	shared memo.Map[any, any]
}

// ClusterObject is an object on a cluster, with the sync that applies it.
type ClusterObject struct {
	PlacedObject
	By *Sync
}

// NewCluster puts syncs on one cluster.
func NewCluster(name string, syncs []*Sync) *Cluster {
	c := &Cluster{Name: name, Syncs: syncs}
	c.byKind = sync.OnceValue(c.groupByKind)
	for _, t := range syncs {
		t.Cluster = c
		c.partial = c.partial || t.Declaration.Unchecked != nil || t.Package.Partial || t.MayHaveMissed()
	}
	return c
}

func (c *Cluster) groupByKind() map[schema.GroupKind][]ClusterObject {
	byKind := map[schema.GroupKind][]ClusterObject{}
	for _, t := range c.Syncs {
		for _, object := range t.Placed {
			if kind := object.ID().GroupKind; t.Sends(object.Object) {
				byKind[kind] = append(byKind[kind], ClusterObject{object, t})
			}
		}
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

// Complete reports whether every sync was read in full. If not, an object's absence proves nothing.
func (c *Cluster) Complete() bool { return !c.partial }

// Shared builds a value once for all syncs of a cluster, so that their cost does not grow with its square.
// Values are told apart by their type and the key.
func Shared[T any, K comparable](c *Cluster, key K, build func() T) T {
	type typedKey struct {
		key K
		of  reflect.Type
	}
	return c.shared.Get(typedKey{key, reflect.TypeFor[T]()}, func() any { return build() }).(T)
}

// WaitsFor reports whether a sync depends on another, however indirectly.
func (c *Cluster) WaitsFor(sync, other *Declaration) bool {
	if len(sync.DependsOn) == 0 {
		return false
	}
	direct := Shared(c, "dependsOn", func() map[string][]string {
		byName := map[string][]string{}
		for _, t := range c.Syncs {
			byName[t.Declaration.Name] = append(byName[t.Declaration.Name], t.Declaration.DependsOn...)
		}
		return byName
	})
	return Shared(c, sync, func() map[string]bool {
		awaited := map[string]bool{}
		for next := slices.Clone(sync.DependsOn); len(next) > 0; next = next[1:] {
			if !awaited[next[0]] {
				awaited[next[0]], next = true, append(next, direct[next[0]]...)
			}
		}
		return awaited
	})[other.Name]
}

// Prunes reports whether one of the cluster's syncs would delete the object.
func (c *Cluster) Prunes(id known.ID) bool {
	return Shared(c, Deleted, func() map[known.ID]bool {
		pruned := map[known.ID]bool{}
		for _, t := range c.Syncs {
			for _, candidate := range t.Pruned() {
				pruned[candidate.ID] = true
			}
		}
		return pruned
	})[id]
}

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
