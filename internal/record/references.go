package record

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/exclusive"
	"github.com/knvet/knvet/internal/check/rbac"
	"github.com/knvet/knvet/internal/check/reference"
	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// wantReferences asks for what the package's objects cannot do without, and for those that may hold what they claim.
func (n *needs) wantReferences(t *target.Sync) {
	for _, c := range t.Placed {
		id, placed := n.place(t, c)
		switch {
		case !t.Actuates(c):
		case c.Is(known.Service) && len(exclusive.Services.Claims(c.Tree())) > 0:
			n.want(query{ID: known.ID{GroupKind: known.Service}})
		case c.Is(known.PriorityClass) && len(exclusive.PriorityClasses.Claims(c.Tree())) > 0:
			n.want(query{ID: known.ID{GroupKind: known.PriorityClass}})
		case (c.Is(known.RoleBinding) || c.Is(known.ClusterRoleBinding)) && placed && hasLimitedRights(t):
			n.wantNamed(snapshot.RoleOf(c.Tree(), id.Namespace), forUpdates)
		case workload.IsBuiltin(c.GroupKind()):
			for _, pod := range workload.Pods(c.GroupKind(), c.Tree()) {
				for _, needed := range reference.ToAdmitPod(pod, id.Namespace) {
					// Only that it exists matters, as for an object that may be pruned.
					n.wantNamed(needed.ID, forPruning)
				}
			}
		}
	}
}

func hasLimitedRights(t *target.Sync) bool {
	return configsync.IsRepoSync(t) || t.Applier.Is(applier.ConfigSync) &&
		configsync.SyncOverride(t).Get("roleRefs").IsSet()
}

// wantNamed passes over an empty name, which would ask for every object of the kind.
func (n *needs) wantNamed(id known.ID, purpose use) {
	if id.Name != "" {
		n.want(query{ID: id, use: purpose})
	}
}

// wantBoundRoles asks for the roles that the cluster, or one of its syncs, binds to the sync's reconciler.
func (n *needs) wantBoundRoles(t *target.Sync) {
	if !t.Applier.Is(applier.ConfigSync) {
		return
	}
	for _, binding := range slices.Concat(n.ofKind(known.RoleBinding), n.ofKind(known.ClusterRoleBinding)) {
		namespace := binding.Get("metadata", "namespace").Str()
		if slices.ContainsFunc(snapshot.ReconcilersOf(binding, namespace), func(name string) bool {
			return slices.Contains(snapshot.SubjectsOf(configsync.SyncID(t)), name)
		}) {
			n.wantNamed(snapshot.RoleOf(binding, namespace), forUpdates)
		}
	}
	for _, binding := range slices.Concat(rbac.BindingsOf(t, configsync.SyncID(t)), rbac.RoleRefs(t)) {
		n.wantNamed(binding.Role, forUpdates)
	}
}

func (n *needs) noteIfUnserved(kind schema.GroupKind) {
	if _, served := n.kinds[kind]; !served && !n.silent[kind.Group] && !release.IsBuiltinGroup(kind.Group) {
		n.header.Unserved = append(n.header.Unserved, kind.String())
	}
}
