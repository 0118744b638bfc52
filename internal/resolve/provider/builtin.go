package provider

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
)

// createdByKubernetes lists names by kind. Those of a namespaced kind are in every namespace.
var createdByKubernetes = map[schema.GroupKind][]string{
	known.Namespace:      {"default", "kube-system", "kube-public", "kube-node-lease"},
	known.ServiceAccount: {"default"},
	known.ConfigMap:      {"kube-root-ca.crt"},
	known.PriorityClass:  {"system-node-critical", "system-cluster-critical"},
}

// IsBuiltin reports whether Kubernetes creates the object on every cluster, and again if it is deleted.
func IsBuiltin(id known.ID) bool { return slices.Contains(createdByKubernetes[id.GroupKind], id.Name) }

// preinstalled lists names by kind, for the objects that have the same wherever they are.
var preinstalled = map[schema.GroupKind][]string{
	known.ClusterRole: {"cluster-admin", "admin", "edit", "view"},
	known.ConfigMap:   {"openshift-service-ca.crt"},
	known.AppProject:  {"default"},
	Destination:       {"in-cluster", "https://kubernetes.default.svc"},
}

// BuiltinNames returns the names of the objects of a kind that are built in or preinstalled.
func BuiltinNames(kind schema.GroupKind) []string {
	return slices.Concat(createdByKubernetes[kind], preinstalled[kind])
}

// IsPreinstalled reports whether the object comes with Kubernetes, OpenShift or an applier.
// Only a snapshot can show that a cluster lacks it.
func IsPreinstalled(id known.ID) bool {
	switch {
	case slices.Contains(preinstalled[id.GroupKind], id.Name):
		return true
	case id.GroupKind == known.ClusterRole || id.GroupKind == known.Role:
		isReader := id.Namespace == "kube-system" && id.Name == "extension-apiserver-authentication-reader"
		return isReader || strings.HasPrefix(id.Name, "system:")
	case id.GroupKind == known.Service:
		return id.Namespace == "default" && id.Name == "kubernetes"
	case id.GroupKind == known.FluxKustomization || id.Group == known.FluxSourceGroup:
		return id.Namespace == known.FluxNamespace && id.Name == known.FluxNamespace
	default:
		return false
	}
}
