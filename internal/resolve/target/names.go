package target

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/provider"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/nearest"
)

// nameIndex holds the names of the objects of one kind that a cluster's syncs declare or have generated.
type nameIndex struct {
	namespacesByName, namesByNamespace map[string][]string
	all                                []known.ID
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
				x.all = append(x.all, id)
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

// Provided returns the objects of the kind in the namespace of where, which may be the wildcard.
func (c *Cluster) Provided(where known.ID) (ids []known.ID) {
	x := c.names(where.GroupKind)
	if where.Namespace == provider.Wildcard {
		return slices.Clip(x.all)
	}
	for _, where.Name = range x.namesByNamespace[where.Namespace] {
		ids = append(ids, where)
	}
	return ids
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

var writtenNames Shared[schema.GroupKind, map[string]bool]

// IsWritten reports whether any file of the repository has an object of the kind and name, or one that makes it.
func (t *Sync) IsWritten(id known.ID) bool {
	if t.index == nil {
		return false
	}
	made := writtenNames.Get(t.Cluster, id.GroupKind, func() map[string]bool {
		names := map[string]bool{}
		for _, kind := range provider.Makers(id.GroupKind) {
			for _, maker := range t.index.Objects(kind) {
				for _, product := range provider.Products(maker, maker.Namespace) {
					names[product.Name] = true
				}
			}
		}
		return names
	})
	return made[id.Name] || len(t.WrittenAs(id.GroupKind, id.Name)) > 0
}

// IsNamedByScript reports whether a task or workflow of the repository may apply the file with kubectl.
func (t *Sync) IsNamedByScript(file *manifest.File) bool {
	return t.index != nil && t.index.IsNamedByScript(file.Absolute)
}

// HasWritten reports whether any file of the repository has an object of the kind, if one is searched.
func (t *Sync) HasWritten(kind schema.GroupKind) bool {
	return t.index != nil && len(t.index.Objects(kind)) > 0
}

// InputFiles yields the manifests and patches of the repository that the sync is made from, if one is searched.
func (t *Sync) InputFiles() iter.Seq[*manifest.File] {
	return func(yield func(*manifest.File) bool) {
		if t.index == nil {
			return
		}
		for _, path := range t.Package.Inputs {
			if file := t.index.File(path); file != nil && !yield(file) {
				return
			}
		}
	}
}
