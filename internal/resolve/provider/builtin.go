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

// IsPreinstalled reports whether the object comes with Kubernetes, OpenShift or an applier.
// Only a snapshot can show that a cluster lacks it.
func IsPreinstalled(id known.ID) bool {
	switch id.GroupKind {
	case known.ClusterRole:
		return strings.HasPrefix(id.Name, "system:") ||
			slices.Contains([]string{"cluster-admin", "admin", "edit", "view"}, id.Name)
	case known.Role:
		return strings.HasPrefix(id.Name, "system:") ||
			id.Namespace == "kube-system" && id.Name == "extension-apiserver-authentication-reader"
	case known.Service:
		return id.Namespace == "default" && id.Name == "kubernetes"
	case known.ConfigMap:
		return id.Name == "openshift-service-ca.crt"
	case known.AppProject:
		return id.Name == "default"
	}
	isOfFlux := id.GroupKind == known.FluxKustomization || id.Group == known.FluxSourceGroup
	return isOfFlux && id.Namespace == known.FluxNamespace && id.Name == known.FluxNamespace
}
