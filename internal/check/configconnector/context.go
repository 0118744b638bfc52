package configconnector

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var (
	installation = schema.GroupKind{Group: "core." + domain, Kind: "ConfigConnector"}
	// Context starts a controller for its namespace, where Config Connector runs in namespaced mode.
	Context = schema.GroupKind{Group: "core." + domain, Kind: "ConfigConnectorContext"}
)

// ContextID identifies that of a namespace, which must have this name.
func ContextID(namespace string) known.ID {
	return known.ID{GroupKind: Context, Namespace: namespace, Name: "configconnectorcontext.core." + domain}
}

// IsNamespaced reports whether the cluster's syncs show that Config Connector runs in namespaced mode.
func IsNamespaced(c *target.Cluster) bool {
	for _, installed := range c.OfKind(installation) {
		return installed.Get("spec", "mode").Str() != "cluster"
	}
	return len(c.OfKind(Context)) > 0
}

// defaultedLists are the lists of objects in which Google fills in fields, by the schemas of the Terraform provider.
var defaultedLists = map[string][]string{
	"ArtifactRegistryRepository": {"cleanupPolicies"},
	"BigQueryRoutine":            {"arguments"},
	"BigtableGCPolicy":           {"maxAge"},
	"BigtableInstance":           {"cluster"},
	"ComputeBackendService":      {"backend"},
	"ComputeForwardingRule":      {"serviceDirectoryRegistrations"},
	"ComputeInstance":            {"attachedDisk", "networkInterface", "scratchDisk"},
	"ComputeInstanceTemplate":    {"disk", "networkInterface"},
	"ComputeSecurityPolicy":      {"rule"},
	"ComputeURLMap":              {"pathMatcher"},
	"RunService":                 {"traffic"},
	"StorageBucket":              {"lifecycleRule"},
}

// MergedLists returns the lists of an object into which Config Connector writes the cloud's defaults.
func MergedLists(t *target.Sync, c target.PlacedObject) (paths []diag.Path) {
	for _, key := range defaultedLists[c.Kind] {
		if Manages(c.GVK.Group) && len(c.Get("spec", key).Items()) > 0 && mergesState(t, c) {
			paths = append(paths, diag.At("spec", key))
		}
	}
	return paths
}

// mergesState goes by the object's annotation, or else by the default of its namespace or of the installation.
func mergesState(t *target.Sync, c target.PlacedObject) bool {
	if value, annotated := c.Annotation(StateIntoSpec); annotated {
		return value == "merge"
	}
	for _, config := range slices.Concat(t.Cluster.Find(ContextID(c.Namespace)), t.Cluster.OfKind(installation)) {
		if value := config.Get("spec", "stateIntoSpec").Str(); value != "" {
			return strings.EqualFold(value, "merge")
		}
	}
	return false
}
