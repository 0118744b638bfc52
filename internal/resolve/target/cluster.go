package target

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
)

// Cluster is the syncs that go to one cluster. They see each other's objects.
type Cluster struct {
	Name  string
	Syncs []*Target

	// partial is set if some sync's objects are not all known.
	partial bool
	index   func() clusterIndex
	shared  sync.Map
}

// Applied is an object on a cluster, with the sync that applies it.
type Applied struct {
	Copy
	By *Target
}

type clusterIndex struct {
	byKind map[schema.GroupKind][]Applied
	byID   map[known.ID][]Applied
}

// NewCluster puts syncs on one cluster.
func NewCluster(name string, syncs []*Target) *Cluster {
	c := &Cluster{Name: name, Syncs: syncs}
	c.index = sync.OnceValue(c.makeIndex)
	for _, t := range syncs {
		t.Cluster = c
		c.partial = c.partial || t.Declaration.Unchecked != nil || t.Package.Partial || t.MayHaveMissed()
	}
	return c
}

func (c *Cluster) makeIndex() clusterIndex {
	index := clusterIndex{map[schema.GroupKind][]Applied{}, map[known.ID][]Applied{}}
	for _, t := range c.Syncs {
		for _, object := range t.Copies {
			if id, applied := object.ID(), (Applied{object, t}); t.Sends(object.Object) {
				index.byKind[id.GroupKind] = append(index.byKind[id.GroupKind], applied)
				index.byID[id] = append(index.byID[id], applied)
			}
		}
	}
	return index
}

// OfKind returns the objects of a kind that the cluster's syncs apply.
func (c *Cluster) OfKind(kind schema.GroupKind) []Applied { return c.index().byKind[kind] }

// Find returns each declaration of an object among the cluster's syncs.
func (c *Cluster) Find(id known.ID) []Applied { return c.index().byID[id] }

// Complete reports whether every sync was read in full. If not, an object's absence proves nothing.
func (c *Cluster) Complete() bool { return !c.partial }

// Shared builds a value once for all syncs of a cluster, so that their cost does not grow with its square.
// Values are told apart by their type and the key.
func Shared[T any, K comparable](c *Cluster, key K, build func() T) T {
	type typedKey struct {
		key K
		of  *T
	}
	get, _ := c.shared.LoadOrStore(typedKey{key: key}, sync.OnceValue(build))
	return get.(func() T)()
}
