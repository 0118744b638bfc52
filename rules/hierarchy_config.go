package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

// hierarchySpec is the spec of a HierarchyConfig.
type hierarchySpec struct {
	Resources []hierarchyEntry `json:"resources"`
}

type hierarchyEntry struct {
	Group string   `json:"group"`
	Kinds []string `json:"kinds"`
	Mode  string   `json:"hierarchyMode"`
}

// eachHierarchyEntry visits the entries of every HierarchyConfig that decodes.
func eachHierarchyEntry(p *analysis.Pass, visit func(config *target.Object, at diag.Path, entry hierarchyEntry)) {
	for _, config := range p.OfKind(known.HierarchyConfig) {
		if spec, err := specOf[hierarchySpec](config); err == nil && config.On != "" {
			for i, entry := range spec.Resources {
				visit(config, diag.At("spec", "resources").Index(i), entry)
			}
		}
	}
}
