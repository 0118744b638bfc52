package snapshot

import (
	"cmp"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

const reconcilerUser = "system:serviceaccount:" + known.ControllerNamespace + ":"

// RoleOf returns the role that a binding in a namespace, or in none, refers to.
func RoleOf(binding *tree.Node, namespace string) known.ID {
	role := known.ID{GroupKind: known.ClusterRole, Name: binding.Get("roleRef", "name").Str()}
	if binding.Get("roleRef", "kind").Str() == known.Role.Kind {
		role.GroupKind, role.Namespace = known.Role, namespace
	}
	return role
}

// The groups that every reconciler is in.
const (
	// AllReconcilers stands for a group of ServiceAccounts that holds them.
	AllReconcilers = "*"
	// Everyone stands for the group of all who are authenticated.
	Everyone = "system:authenticated"
)

// ReconcilersOf returns the reconcilers that may be among a binding's subjects: by name, or as one of those groups.
func ReconcilersOf(binding *tree.Node, namespace string) (names []string) {
	for _, subject := range binding.Get("subjects").Items() {
		name, kind := subject.Get("name").Str(), subject.Get("kind").Str()
		if kind == rbacv1.ServiceAccountKind {
			name = "system:serviceaccount:" + cmp.Or(subject.Get("namespace").Str(), namespace) + ":" + name
		}
		switch reconciler, isReconciler := strings.CutPrefix(name, reconcilerUser); {
		case kind != rbacv1.GroupKind && isReconciler:
			names = append(names, reconciler)
		case kind == rbacv1.GroupKind && name == Everyone:
			names = append(names, Everyone)
		case kind == rbacv1.GroupKind && (name == "system:serviceaccounts" || name == "system:serviceaccounts:"+known.ControllerNamespace):
			names = append(names, AllReconcilers)
		}
	}
	return names
}

// SubjectsOf returns the names under which ReconcilersOf may give a sync's reconciler.
func SubjectsOf(sync known.ID) []string {
	return []string{known.Reconciler(sync), AllReconcilers, Everyone}
}
