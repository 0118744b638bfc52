package record

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// needs decides what to read.
type needs struct {
	*reader
	// unplaced is set if the namespace of some object is not known.
	unplaced bool
	// followed holds the clusters whose policies have been searched for references.
	followed map[*target.Cluster]bool
}

// ofPackage asks for what the package itself names.
func (n *needs) ofPackage(t *target.Sync) {
	for _, c := range t.Placed {
		if !t.Actuates(c) {
			continue
		}
		if id, placed := n.place(t, c); placed {
			n.want(query{ID: id, version: c.GVK.Version})
		} else {
			n.unplaced = true
		}
		n.wantCRD(c.GroupKind())
		n.noteIfUnserved(c.GroupKind())
		if c.GVK.Group == known.KnativeOperatorGroup {
			n.want(query{ID: known.ID{GroupKind: known.ClusterRole}, only: snapshot.AggregatedRoles})
		}
	}
	n.wantCloudTargets(t)
	n.wantReferences(t)
	if owner := cliutils.InventoryOf(t); owner.Known {
		n.want(query{ID: owner.Group})
		if t.Applier.Is(applier.Kpt) {
			n.want(query{ID: target.NamespaceID(owner.Group.Namespace)})
		}
	}
	n.wantAdmission(t)
	if t.Applier.Is(applier.ConfigSync) {
		n.want(query{ID: configsync.SyncID(t)})
		n.want(query{ID: known.ID{GroupKind: known.ClusterRoleBinding}, only: snapshot.ReconcilerBindings})
	}
	for _, namespace := range n.namespaces(t) {
		n.want(query{ID: target.NamespaceID(namespace)})
		if t.Applier.Is(applier.ConfigSync) {
			n.want(query{ID: known.ID{GroupKind: known.RoleBinding, Namespace: namespace}, only: snapshot.ReconcilerBindings})
		}
	}
}

// place returns where the copy goes, now that the cluster has told its scope.
func (n *needs) place(t *target.Sync, c target.PlacedObject) (id known.ID, placed bool) {
	id = c.ID()
	switch kind, served := n.kinds[id.GroupKind]; {
	case !served:
	case !kind.namespaced:
		id.Namespace = ""
	case id.Namespace == "" && t.Applier.Is(applier.ConfigSync):
		id.Namespace = "default"
	case id.Namespace == "":
		return id, false
	}
	return id, true
}

func (n *needs) namespaces(t *target.Sync) []string {
	used := map[string]bool{}
	for _, c := range t.Placed {
		if id, _ := n.place(t, c); id.Namespace != "" && t.Actuates(c) {
			used[id.Namespace] = true
		}
	}
	return slices.Sorted(maps.Keys(used))
}

// wantCRD leaves out the CRDs of built-in kinds, which have none.
func (n *needs) wantCRD(kind schema.GroupKind) {
	if served, is := n.kinds[kind]; is && !release.IsBuiltinGroup(kind.Group) {
		n.want(query{ID: known.ID{GroupKind: known.CRD, Name: served.resource + "." + kind.Group}})
	}
}

// ofLiveObjects asks for what the inventory holds, the reconcilers' roles and the policies' params.
func (n *needs) ofLiveObjects(t *target.Sync) {
	if owner := cliutils.InventoryOf(t); owner.Known && n.objects[owner.Group] != nil {
		for _, id := range cliutils.Entries(n.tree(owner.Group)) {
			if n.objects[id] == nil {
				n.want(query{ID: id, use: forPruning})
			}
		}
	}
	n.wantBoundRoles(t)
	n.wantPolicyInputs(t)
}
