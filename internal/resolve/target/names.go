package target

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/nearest"
)

// nameIndex holds the names of the objects of one kind that a cluster's syncs declare or have generated.
type nameIndex struct {
	namespacesByName, namesByNamespace map[string][]string
	nearest                            memo.Map[string, *nearest.Index]
}

var nameIndexes Shared[schema.GroupKind, *nameIndex]

func (c *Cluster) names(kind schema.GroupKind) *nameIndex {
	return nameIndexes.Get(c, kind, func() *nameIndex {
		x := &nameIndex{namespacesByName: map[string][]string{}, namesByNamespace: map[string][]string{}}
		seen := map[known.ID]bool{}
		add := func(id known.ID) {
			if !seen[id] && id.Name != "" {
				seen[id] = true
				x.namespacesByName[id.Name] = append(x.namespacesByName[id.Name], id.Namespace)
				x.namesByNamespace[id.Namespace] = append(x.namesByNamespace[id.Namespace], id.Name)
			}
		}
		for _, object := range c.OfKind(kind) {
			add(object.ID())
		}
		for _, generated := range c.products().byKind[kind] {
			add(generated.Product.ID)
		}
		return x
	})
}

// NamespacesOf returns those that have an object of the kind and name, in the order of the syncs.
func (c *Cluster) NamespacesOf(kind schema.GroupKind, name string) []string {
	return slices.Clip(c.names(kind).namespacesByName[name])
}

// NearestName returns the name of an object of the same kind and namespace, if id may be a typo for it.
func (c *Cluster) NearestName(id known.ID) (string, bool) {
	x := c.names(id.GroupKind)
	build := func() *nearest.Index { return nearest.NewIndex(x.namesByNamespace[id.Namespace]) }
	return x.nearest.Get(id.Namespace, build).To(id.Name)
}

// WrittenAs returns the objects of a kind and name as they stand in any file of the repository, if one is searched.
func (t *Sync) WrittenAs(kind schema.GroupKind, name string) []*manifest.Object {
	if t.index == nil {
		return nil
	}
	return t.index.Named(kind, name)
}
