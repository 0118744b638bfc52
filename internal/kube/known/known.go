// Package known names the kinds, annotations and labels that mean something to an applier.
package known

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// API groups.
const (
	ConfigManagementGroup = "configmanagement.gke.io"
	ConfigSyncGroup       = "configsync.gke.io"
	RBACGroup             = "rbac.authorization.k8s.io"
	ConstraintGroup       = "constraints.gatekeeper.sh"
	KustomizeGroup        = "kustomize.config.k8s.io"
	KnativeOperatorGroup  = "operator.knative.dev"
)

// Kinds.
var (
	Namespace          = schema.GroupKind{Kind: "Namespace"}
	ConfigMap          = schema.GroupKind{Kind: "ConfigMap"}
	Secret             = schema.GroupKind{Kind: "Secret"}
	Service            = schema.GroupKind{Kind: "Service"}
	ServiceAccount     = schema.GroupKind{Kind: "ServiceAccount"}
	Pod                = schema.GroupKind{Kind: "Pod"}
	PriorityClass      = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	Claim              = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	RuntimeClass       = schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
	StorageClass       = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	Ingress            = schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}
	Gateway            = schema.GroupKind{Group: "gateway.networking.k8s.io", Kind: "Gateway"}
	Role               = schema.GroupKind{Group: RBACGroup, Kind: "Role"}
	CRD                = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	Autoscaler         = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}
	ClusterRole        = schema.GroupKind{Group: RBACGroup, Kind: "ClusterRole"}
	RoleBinding        = schema.GroupKind{Group: RBACGroup, Kind: "RoleBinding"}
	ClusterRoleBinding = schema.GroupKind{Group: RBACGroup, Kind: "ClusterRoleBinding"}
	ConstraintTemplate = schema.GroupKind{Group: "templates.gatekeeper.sh", Kind: "ConstraintTemplate"}

	ConfigManagement  = schema.GroupKind{Group: ConfigManagementGroup, Kind: "ConfigManagement"}
	Repo              = schema.GroupKind{Group: ConfigManagementGroup, Kind: "Repo"}
	HierarchyConfig   = schema.GroupKind{Group: ConfigManagementGroup, Kind: "HierarchyConfig"}
	ClusterSelector   = schema.GroupKind{Group: ConfigManagementGroup, Kind: "ClusterSelector"}
	NamespaceSelector = schema.GroupKind{Group: ConfigManagementGroup, Kind: "NamespaceSelector"}
	Sync              = schema.GroupKind{Group: ConfigManagementGroup, Kind: "Sync"}
	Cluster           = schema.GroupKind{Group: "clusterregistry.k8s.io", Kind: "Cluster"}
	RootSync          = schema.GroupKind{Group: ConfigSyncGroup, Kind: "RootSync"}
	RepoSync          = schema.GroupKind{Group: ConfigSyncGroup, Kind: "RepoSync"}

	Kptfile         = schema.GroupKind{Group: "kpt.dev", Kind: "Kptfile"}
	ResourceGroup   = schema.GroupKind{Group: "kpt.dev", Kind: "ResourceGroup"}
	Knvet           = schema.GroupKind{Group: "fn.kpt.dev", Kind: "Knvet"}
	ClusterSnapshot = schema.GroupKind{Group: "fn.kpt.dev", Kind: "ClusterSnapshot"}
)

// ID tells one object on a cluster from all others. Versions play no part.
type ID struct {
	schema.GroupKind
	Namespace, Name string
}

// String gives "Deployment shop/web", or "Namespace shop".
func (id ID) String() string {
	return id.Kind + " " + strings.TrimPrefix(id.Namespace+"/"+id.Name, "/")
}

// Annotations.
const (
	LocalConfig     = "config.kubernetes.io/local-config"
	OwningInventory = "config.k8s.io/owning-inventory"
	OnRemove        = "cli-utils.sigs.k8s.io/on-remove"
	Deletion        = "client.lifecycle.config.k8s.io/deletion"
	Mutation        = "client.lifecycle.config.k8s.io/mutation"
	Ignore          = "knvet/ignore"

	Managed             = ConfigManagementGroup + "/managed"
	SelectNamespaces    = ConfigManagementGroup + "/namespace-selector"
	SourcePath          = ConfigManagementGroup + "/source-path"
	SelectClusters      = ConfigManagementGroup + "/cluster-selector"
	SelectClusterNames  = ConfigSyncGroup + "/cluster-name-selector"
	DeletionPropagation = ConfigSyncGroup + "/deletion-propagation-policy"
)

// The marks that Config Sync leaves on what it applies.
const (
	ManagerMark    = ConfigSyncGroup + "/manager"
	ResourceIDMark = ConfigSyncGroup + "/resource-id"
)

// ConfigSyncManager is Config Sync's name in managedFields.
const ConfigSyncManager = "configsync.gke.io"

// KptfileName is the name of the file that makes a directory a kpt package.
const KptfileName = "Kptfile"

// InventoryID is the label that makes an object an inventory.
const InventoryID = "cli-utils.sigs.k8s.io/inventory-id"

// DepthSuffix ends the labels that a Namespace of a hierarchy gets, one for each directory that it is in.
const DepthSuffix = ".tree.hnc.x-k8s.io/depth"

// ControllerNamespace is where Config Sync's reconcilers and RootSyncs live.
const ControllerNamespace = "config-management-system"

// Reconciler returns the name of the Deployment and ServiceAccount that serve a RootSync or RepoSync.
func Reconciler(sync ID) string {
	switch {
	case sync.GroupKind == RootSync && sync.Name == "root-sync":
		return "root-reconciler"
	case sync.GroupKind == RootSync:
		return "root-reconciler-" + sync.Name
	case sync.Name == "repo-sync":
		return "ns-reconciler-" + sync.Namespace
	default:
		return fmt.Sprintf("ns-reconciler-%s-%s-%d", sync.Namespace, sync.Name, len(sync.Name))
	}
}

// The top directories of a hierarchy.
const (
	SystemDir          = "system"
	ClusterDir         = "cluster"
	ClusterRegistryDir = "clusterregistry"
	NamespacesDir      = "namespaces"
)

// IsHierarchyDir reports whether a hierarchy is read from the top directory of this name.
func IsHierarchyDir(name string) bool {
	return name == SystemDir || name == ClusterDir || name == ClusterRegistryDir || name == NamespacesDir
}

// KustomizationNames are the names that kustomize looks for.
var KustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsKustomization reports whether the slash-separated path names a kustomization file.
func IsKustomization(name string) bool { return slices.Contains(KustomizationNames, path.Base(name)) }

// IsDirective reports whether the kind only steers Config Sync, which never applies it.
func IsDirective(kind schema.GroupKind) bool {
	return kind == Repo || kind == HierarchyConfig || IsSelecting(kind)
}

// SteersApplier reports whether the kind is one of Flux's or Argo CD's own.
func SteersApplier(kind schema.GroupKind) bool {
	return strings.HasSuffix(kind.Group, ".toolkit.fluxcd.io") || kind == Application || kind == AppProject
}

// IsSelecting reports whether the kind takes part in selection, and so cannot itself be selected by cluster.
func IsSelecting(kind schema.GroupKind) bool {
	return kind == Cluster || kind == ClusterSelector || kind == NamespaceSelector
}

// IsReservedKey reports whether an annotation or label key belongs to Config Sync.
func IsReservedKey(key string) bool {
	return strings.HasPrefix(key, ConfigManagementGroup+"/") || strings.HasPrefix(key, ConfigSyncGroup+"/")
}

// ApplySpecKey is at the top of the file that gcloud's fleet config-management apply takes, which is no object.
const ApplySpecKey = "applySpecVersion"
