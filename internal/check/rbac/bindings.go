package rbac

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Binding gives a role to a reconciler.
type Binding struct {
	// Namespace is empty if it holds in all.
	Namespace string
	Role      known.ID
	// By is the sync that applies it, on the clusters of On. It is nil for any other binding.
	By *target.Sync
	On clusterset.Set
	// IsLive is set if it is the snapshot's, and ToEveryone if it was not written with reconcilers in mind.
	IsLive, ToEveryone bool
}

// bindingIndex holds bindings by the names of snapshot.ReconcilersOf.
type bindingIndex map[string][]Binding

func (index bindingIndex) add(object *manifest.Object, b Binding) {
	if object.Is(known.ClusterRoleBinding) {
		b.Namespace = ""
	} else if !object.Is(known.RoleBinding) || b.Namespace == "" {
		return
	}
	root := object.Tree()
	b.Role = snapshot.RoleOf(root, b.Namespace)
	for _, name := range snapshot.ReconcilersOf(root, b.Namespace) {
		b.ToEveryone = name == snapshot.Everyone
		index[name] = append(index[name], b)
	}
}

var (
	appliedBindings = target.PerCluster(func(c *target.Cluster) bindingIndex {
		index := bindingIndex{}
		for _, a := range slices.Concat(c.OfKind(known.RoleBinding), c.OfKind(known.ClusterRoleBinding)) {
			index.add(a.Object.Object, Binding{Namespace: a.Namespace, By: a.By, On: a.On})
		}
		return index
	})
	liveBindings  target.Shared[*snapshot.Snapshot, bindingIndex]
	otherBindings target.Shared[*target.Sync, bindingIndex]
)

// BindingsOf returns those of a sync's reconciler that t can see: in its cluster's syncs, its local config and
// its snapshot.
func BindingsOf(t *target.Sync, sync known.ID) (bindings []Binding) {
	applied := appliedBindings(t.Cluster)
	live := liveBindings.Get(t.Cluster, t.Live, func() bindingIndex {
		index := bindingIndex{}
		for _, object := range slices.Concat(t.Live.OfKind(known.RoleBinding), t.Live.OfKind(known.ClusterRoleBinding)) {
			index.add(object, Binding{Namespace: object.Namespace, IsLive: true})
		}
		return index
	})
	others := otherBindings.Get(t.Cluster, t, func() bindingIndex {
		index := bindingIndex{}
		for _, object := range localObjects(t) {
			index.add(object, Binding{Namespace: cmp.Or(object.Namespace, t.Settings.Namespace)})
		}
		// Someone else applies an unmanaged one.
		for _, c := range t.Placed {
			if configsync.IsUnmanaged(c.Object) {
				index.add(c.Object.Object, Binding{Namespace: c.Namespace})
			}
		}
		return index
	})
	for _, name := range snapshot.SubjectsOf(sync) {
		bindings = slices.Concat(bindings, applied[name], live[name], others[name])
	}
	return bindings
}

// RoleRefs returns the bindings that Config Sync makes for a RootSync's override.roleRefs.
func RoleRefs(t *target.Sync) (bindings []Binding) {
	for _, ref := range configsync.SyncOverride(t).Get("roleRefs").Items() {
		b := Binding{Namespace: ref.Get("namespace").Str(), Role: known.ID{GroupKind: known.ClusterRole, Name: ref.Get("name").Str()}}
		if ref.Get("kind").Str() == known.Role.Kind {
			b.Role.GroupKind, b.Role.Namespace = known.Role, b.Namespace
		}
		bindings = append(bindings, b)
	}
	return bindings
}
