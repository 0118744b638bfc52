package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "hierarchy-config-kind", Code: "KNV1041", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `A HierarchyConfig lists Namespace, a kind of Config Sync's own, or no kind.

None of these can be inherited. Delete it from the entry.`,
	Example: example.Example{Diff: example.Repo + example.HierarchyConfig + `
-  - kinds: [Namespace, ResourceQuota]
+  - kinds: [ResourceQuota]`},
	Check: checkHierarchyConfigKind,
})

func checkHierarchyConfigKind(p *analysis.Pass) {
	configsync.EachHierarchyEntry(p.Sync, func(config *target.Object, at diag.Path, entry configsync.HierarchyEntry) {
		if len(entry.Kinds) == 0 {
			p.Report(config, diag.Finding{
				Path:    at.Key("kinds"),
				Message: "this entry lists no kind",
				Help:    "list kinds under kinds, or delete the entry",
			})
		}
		for i, kind := range entry.Kinds {
			if kind == "" || entry.Group == known.ConfigManagementGroup || entry.Group == "" && kind == known.Namespace.Kind {
				p.Report(config, diag.Finding{
					Path: at.Key("kinds").Index(i), Message: fmt.Sprintf("a HierarchyConfig may not list the kind %q", kind), Help: "delete it from the list",
				})
			}
		}
	})
}
