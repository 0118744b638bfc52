package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "hierarchy-mode", Code: "KNV1042", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `A HierarchyConfig has an unknown hierarchyMode.

The modes are inherit, which is the default, and none. hierarchicalQuota has
been withdrawn.`,
	Example: example.Example{Diff: example.Repo + example.HierarchyConfig + `
   - kinds: [ResourceQuota]
-    hierarchyMode: hierarchicalQuota
+    hierarchyMode: inherit`},
	Check: func(p *analysis.Pass) {
		configsync.EachHierarchyEntry(p.Sync, func(config *target.Object, at diag.Path, entry configsync.HierarchyEntry) {
			if entry.Mode != "" && entry.Mode != "inherit" && entry.Mode != "none" {
				p.Report(config, diag.Finding{
					Path:    at.Key("hierarchyMode"),
					Message: fmt.Sprintf("%q is not a hierarchyMode", entry.Mode),
					Help:    "use inherit or none",
				})
			}
		})
	},
})
