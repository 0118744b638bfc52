package snapshot

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	rbac "k8s.io/kubernetes/pkg/apis/rbac/v1"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

const reconcilerUser = "system:serviceaccount:" + known.ControllerNamespace + ":"

// Rights is what the cluster's RBAC lets one of Config Sync's reconcilers do.
type Rights struct {
	snapshot *Snapshot
	// rules and unsure are by namespace, with "" for the whole cluster. A role that was not read makes it unsure.
	rules  map[string][]rbacv1.PolicyRule
	unsure map[string]bool
}

// BoundRole returns the role that a binding gives to a reconciler or, for an empty name, to any.
func BoundRole(binding *tree.Node, reconciler string) (role known.ID, bound bool) {
	namespace := binding.Get("metadata", "namespace").Str()
	role = known.ID{GroupKind: known.ClusterRole, Name: binding.Get("roleRef", "name").Str()}
	if binding.Get("roleRef", "kind").Str() == "Role" {
		role.Kind, role.Namespace = "Role", namespace
	}
	return role, slices.ContainsFunc(binding.Get("subjects").Items(), func(subject tree.Node) bool {
		user := subject.Get("name").Str()
		switch subject.Get("kind").Str() {
		case rbacv1.GroupKind:
			return slices.Contains([]string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + known.ControllerNamespace}, user)
		case rbacv1.ServiceAccountKind:
			user = "system:serviceaccount:" + cmp.Or(subject.Get("namespace").Str(), namespace) + ":" + user
		}
		name, isReconciler := strings.CutPrefix(user, reconcilerUser)
		return isReconciler && (reconciler == "" || name == reconciler)
	})
}

// RightsOf gathers the rules of the roles that are bound to a reconciler.
func (s *Snapshot) RightsOf(reconciler string) Rights {
	rights := Rights{s, map[string][]rbacv1.PolicyRule{}, map[string]bool{}}
	for _, binding := range slices.Concat(s.OfKind(known.ClusterRoleBinding), s.OfKind(known.RoleBinding)) {
		id, bound := BoundRole(binding.Tree(), reconciler)
		if !bound || s.Lacks(id) {
			continue
		}
		var rules []rbacv1.PolicyRule
		if role := s.Get(id); role == nil || role.Tree().Get("rules").Decode(&rules) != nil {
			rights.unsure[binding.Namespace] = true
		}
		rights.rules[binding.Namespace] = append(rights.rules[binding.Namespace], rules...)
	}
	return rights
}

// Lacks reports whether the snapshot proves that a request would be forbidden.
func (r Rights) Lacks(verb string, resource schema.GroupResource, namespace, name string) bool {
	if r.unsure[""] || r.unsure[namespace] || !r.snapshot.LookedFor(known.ID{GroupKind: known.ClusterRoleBinding}, ReconcilerBindings) ||
		namespace != "" && !r.snapshot.LookedFor(known.ID{GroupKind: known.RoleBinding, Namespace: namespace}, ReconcilerBindings) {
		return false
	}
	allows := func(rule rbacv1.PolicyRule) bool {
		return rbac.VerbMatches(&rule, verb) && rbac.APIGroupMatches(&rule, resource.Group) &&
			rbac.ResourceMatches(&rule, resource.Resource, "") && rbac.ResourceNameMatches(&rule, name)
	}
	return !slices.ContainsFunc(r.rules[""], allows) && !slices.ContainsFunc(r.rules[namespace], allows)
}
