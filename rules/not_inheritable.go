package rules

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "not-inheritable", Code: "KNV1007", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `An abstract directory holds an object of a kind with hierarchyMode none.

Such an object is not inherited, so it would reach no namespace. Move it into a
namespace directory, or let its kind be inherited.`,
	Example: example.Example{Diff: example.Hierarchy + example.HierarchyConfig + `
   - kinds: [ConfigMap]
     hierarchyMode: none` + example.Moved("namespaces/app.yaml", "namespaces/shop/app.yaml", example.ConfigMap)},
	Check: checkNotInheritable,
})

func checkNotInheritable(p *analysis.Pass) {
	forbiddenBy := map[schema.GroupKind]*target.Object{}
	configsync.EachHierarchyEntry(p.Sync, func(config *target.Object, _ diag.Path, entry configsync.HierarchyEntry) {
		if entry.Mode != "none" {
			config = nil
		}
		for _, kind := range entry.Kinds {
			forbiddenBy[schema.GroupKind{Group: entry.Group, Kind: kind}] = config
		}
	})
	for object := range p.Selected() {
		if config := forbiddenBy[object.GroupKind()]; config != nil && config.On.And(object.On) != "" && isInherited(p, object) {
			p.Report(object, diag.Finding{
				Path: diag.AtKind, On: config.On.And(object.On),
				Message: fmt.Sprintf("%s has hierarchyMode none in %s, so it cannot be in an abstract directory", object.Kind, config.Where()),
				Related: config.Related("the HierarchyConfig"),
				Help:    "move it into a namespace directory, or set the mode to inherit",
			})
		}
	}
}
