// Package rbac tells what one of Config Sync's reconcilers may do, and what it may grant,
// by Kubernetes' own rule matching and default roles.
package rbac

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/kubernetes/plugin/pkg/auth/authorizer/rbac/bootstrappolicy"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/target"
)

// role is a Role or ClusterRole with all that is aggregated into it.
type role struct {
	rules []rbacv1.PolicyRule
	// isDefault is set if the rules are those of the newest Kubernetes, and not read from the cluster.
	isDefault bool
	// isOpen is set if roles that are not available may be aggregated into it.
	isOpen bool
}

// defaultRoles are the ClusterRoles that every API server creates, by name.
var defaultRoles = sync.OnceValue(func() map[string]*rbacv1.ClusterRole {
	roles := map[string]*rbacv1.ClusterRole{}
	for _, role := range bootstrappolicy.ClusterRoles() {
		roles[role.Name] = &role
	}
	return roles
})

// decode reads a Role as a ClusterRole, which has all its fields. It returns nil if that fails.
func decode(object *manifest.Object) *rbacv1.ClusterRole {
	decoded := &rbacv1.ClusterRole{}
	if object == nil || object.Tree().Decode(decoded) != nil {
		return nil
	}
	return decoded
}

type roleKey struct {
	id           known.ID
	source, live *manifest.Object
}

var (
	foundRoles target.Shared[roleKey, *role]
	localRBAC  target.Shared[*target.Sync, []*manifest.Object]
)

// findRole returns a role as the cluster's syncs apply it, or else as the snapshot or
// Kubernetes has it, or nil. It passes over what one sync, which may be nil, applies.
func findRole(t *target.Sync, id known.ID, except *target.Sync) *role {
	var source *manifest.Object
	for _, applied := range t.Cluster.Find(id) {
		if applied.By != except {
			source = applied.Object.Object
		}
	}
	live := t.Live.Get(id)
	if source == nil && live == nil {
		source = localConfig(t, id)
	}
	return foundRoles.Get(t.Cluster, roleKey{id, source, live}, func() *role {
		definition := decode(cmp.Or(source, live))
		found := &role{isDefault: source == nil && live == nil}
		if found.isDefault && id.GroupKind == known.ClusterRole {
			definition = defaultRoles()[id.Name]
		}
		switch {
		case definition == nil:
			return nil
		case definition.AggregationRule == nil:
			found.rules = definition.Rules
		case decode(live) != nil:
			found.rules = slices.Concat(decode(live).Rules, aggregated(t.Cluster, definition, false))
		default:
			found.rules, found.isOpen = aggregated(t.Cluster, definition, true), true
		}
		return found
	})
}

func localConfig(t *target.Sync, id known.ID) *manifest.Object {
	for _, o := range localObjects(t) {
		if o.Is(id.GroupKind) && o.Name == id.Name && (id.Namespace == "" || cmp.Or(o.Namespace, t.Settings.Namespace) == id.Namespace) {
			return o
		}
	}
	return nil
}

// localObjects returns the roles and bindings that a package holds as local config, to describe its cluster.
func localObjects(t *target.Sync) []*manifest.Object {
	return localRBAC.Get(t.Cluster, t, func() (local []*manifest.Object) {
		for _, o := range t.All {
			if o.Local && o.GVK.Group == known.RBACGroup {
				local = append(local, o.Object)
			}
		}
		return local
	})
}

// aggregable holds the ClusterRoles that a selector may match.
var aggregable = target.PerCluster(func(cluster *target.Cluster) (roles []*rbacv1.ClusterRole) {
	for _, applied := range cluster.OfKind(known.ClusterRole) {
		if decoded := decode(applied.Object.Object); decoded != nil && len(decoded.Labels) > 0 {
			roles = append(roles, decoded)
		}
	}
	return slices.AppendSeq(roles, maps.Values(defaultRoles()))
})

// aggregated gathers rules as the aggregation controller does, from what the syncs apply and, if asked, from the default roles.
func aggregated(cluster *target.Cluster, into *rbacv1.ClusterRole, withDefaults bool) (rules []rbacv1.PolicyRule) {
	candidates := aggregable(cluster)
	seen := map[*rbacv1.ClusterRole]bool{into: true}
	for todo := []*rbacv1.ClusterRole{into}; len(todo) > 0; todo = todo[1:] {
		for _, written := range todo[0].AggregationRule.ClusterRoleSelectors {
			selector, err := metav1.LabelSelectorAsSelector(&written)
			for _, candidate := range candidates {
				if err != nil || seen[candidate] || !selector.Matches(labels.Set(candidate.Labels)) {
					continue
				}
				if seen[candidate] = true; candidate.AggregationRule != nil {
					todo = append(todo, candidate)
				} else if withDefaults || defaultRoles()[candidate.Name] != candidate {
					rules = append(rules, candidate.Rules...)
				}
			}
		}
	}
	return rules
}
