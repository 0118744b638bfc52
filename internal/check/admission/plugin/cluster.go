package plugin

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1defaults "k8s.io/kubernetes/pkg/apis/core/v1"

	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
)

// Cluster is the objects that are known to be on one cluster. It is safe for concurrent use.
type Cluster struct {
	// Snapshot is nil without one.
	Snapshot *snapshot.Snapshot

	server *validate.Server
	// sync is one that has the snapshot.
	sync *target.Sync
	// byKind gives the sources of each kind, strongest first.
	byKind     map[schema.GroupKind]func() *sourceIndex
	appliedIn  func() map[string][]Source
	namespaces memo.Map[string, *corev1.Namespace]
}

// NewCluster indexes what syncs apply, and then the objects of the snapshot that a sync has.
func NewCluster(server *validate.Server, applied []Source, withSnapshot *target.Sync) *Cluster {
	c := &Cluster{Snapshot: withSnapshot.Live, server: server, sync: withSnapshot}
	c.byKind = map[schema.GroupKind]func() *sourceIndex{}
	c.appliedIn = sync.OnceValue(func() map[string][]Source {
		byNamespace := map[string][]Source{}
		for _, s := range applied {
			byNamespace[s.Namespace] = append(byNamespace[s.Namespace], s)
		}
		return byNamespace
	})
	declared := map[schema.GroupKind][]int32{}
	for i, s := range applied {
		declared[s.GroupKind()] = append(declared[s.GroupKind()], int32(i))
	}
	for _, live := range c.Snapshot.All() {
		declared[live.GroupKind()] = slices.Clip(declared[live.GroupKind()])
	}
	for kind, indexes := range declared {
		c.byKind[kind] = sync.OnceValue(func() *sourceIndex {
			var sources []Source
			for _, i := range indexes {
				sources = append(sources, applied[i])
			}
			for _, live := range c.Snapshot.OfKind(kind) {
				sources = append(sources, LiveSource(withSnapshot, live))
			}
			return newSourceIndex(sources)
		})
	}
	return c
}

// WithLocalConfig returns the cluster as one sync sees it, whose local config outranks all but
// what it applies itself. That is the same cluster if the sync has none.
func (c *Cluster) WithLocalConfig(t *target.Sync) *Cluster {
	locals := map[schema.GroupKind][]Source{}
	for _, o := range t.All {
		if o.Local && o.GVK.Group != known.Kptfile.Group && o.GVK.Group != known.Knvet.Group && o.GVK.Group != known.KustomizeGroup {
			local := Source{PlacedObject: target.PlacedObject{Object: o, Namespace: o.Namespace, On: t.Everywhere}, Sync: t}
			if o.Scope == catalog.ClusterScoped {
				local.Namespace = ""
			}
			locals[o.GroupKind()] = append(locals[o.GroupKind()], local)
		}
	}
	if len(locals) == 0 {
		return c
	}
	own := &Cluster{Snapshot: c.Snapshot, appliedIn: c.appliedIn, server: c.server, sync: t}
	own.byKind = maps.Clone(c.byKind)
	for kind, sources := range locals {
		own.byKind[kind] = sync.OnceValue(func() *sourceIndex {
			applied := slices.DeleteFunc(slices.Clone(c.OfKind(kind)), func(s Source) bool { return s.Sync != t || s.Live })
			return newSourceIndex(slices.Concat(applied, sources, c.OfKind(kind)))
		})
	}
	return own
}

func (c *Cluster) index(kind schema.GroupKind) *sourceIndex {
	if index := c.byKind[kind]; index != nil {
		return index()
	}
	return &sourceIndex{}
}

// Kinds lists the kinds that have objects, in order.
func (c *Cluster) Kinds() []schema.GroupKind {
	return slices.SortedFunc(maps.Keys(c.byKind), func(a, b schema.GroupKind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
}

// OfKind returns the strongest source of each name.
func (c *Cluster) OfKind(kind schema.GroupKind) []Source { return c.index(kind).all }

// InNamespace is OfKind for one namespace.
func (c *Cluster) InNamespace(kind schema.GroupKind, namespace string) []Source {
	return c.index(kind).byNamespace[namespace]
}

// AppliedIn returns all that the syncs send to a namespace, in their order.
func (c *Cluster) AppliedIn(namespace string) []Source { return c.appliedIn()[namespace] }

// BindingIn is InNamespace, with the local config that names no namespace and so holds in all.
func (c *Cluster) BindingIn(kind schema.GroupKind, namespace string) []Source {
	found := slices.Clip(c.InNamespace(kind, namespace))
	for _, s := range c.InNamespace(kind, "") {
		if s.Local && namespace != "" {
			found = append(found, s)
		}
	}
	return found
}

// Lookup says whether an object is on the cluster, also where Get has no content for it.
func (c *Cluster) Lookup(id known.ID) target.Answer { return c.sync.Lookup(id) }

// Get returns the content of an object, from its strongest source. That it finds none proves nothing: ask Lookup.
func (c *Cluster) Get(id known.ID) (Source, bool) {
	s, found := c.index(id.GroupKind).byID[id]
	return s, found
}

// Namespace returns a Namespace with its defaults, or nil if it is not available.
func (c *Cluster) Namespace(name string) *corev1.Namespace {
	return c.namespaces.Get(name, func() *corev1.Namespace {
		namespace := &corev1.Namespace{}
		s, found := c.Get(target.NamespaceID(name))
		if !found || name == "" || s.Tree().Decode(namespace) != nil {
			return nil
		}
		namespace.Labels = labels.Merge(c.othersLabels(s), namespace.Labels)
		corev1defaults.SetObjectDefaults_Namespace(namespace)
		return namespace
	})
}

// othersLabels returns the labels of a live Namespace that an apply is sure to leave
// alone. If the applier may have set them, dropping one from the manifest removes it.
func (c *Cluster) othersLabels(namespace Source) labels.Set {
	live := c.Snapshot.Get(namespace.ID())
	if live == nil || !cliutils.Uses(&namespace.Sync.Applier.Profile) ||
		slices.ContainsFunc([]string{known.OwningInventory, known.Managed, corev1.LastAppliedConfigAnnotation}, live.HasAnnotation) {
		return nil
	}
	return live.Labels()
}
