package configsync

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

// HierarchySpec is the spec of a HierarchyConfig.
type HierarchySpec struct {
	Resources []HierarchyEntry `json:"resources"`
}

// HierarchyEntry says how some kinds are inherited.
type HierarchyEntry struct {
	Group string   `json:"group"`
	Kinds []string `json:"kinds"`
	Mode  string   `json:"hierarchyMode"`
}

// EachHierarchyEntry visits the entries of every HierarchyConfig that decodes.
func EachHierarchyEntry(t *target.Sync, visit func(config *target.Object, at diag.Path, entry HierarchyEntry)) {
	for _, config := range t.OfKind(known.HierarchyConfig) {
		var spec HierarchySpec
		if config.Tree().Get("spec").Decode(&spec) == nil && config.On != "" {
			for i, entry := range spec.Resources {
				visit(config, diag.At("spec", "resources").Index(i), entry)
			}
		}
	}
}
