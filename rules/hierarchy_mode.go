package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = register(Rule{
	ID: "hierarchy-mode", Code: "KNV1042", Severity: Error, For: HierarchyOnly, Stops: WholePackage,
	Doc: `A HierarchyConfig has an unknown hierarchyMode.

The modes are inherit, which is the default, and none. hierarchicalQuota has
been withdrawn.`,
	Example: Example{Diff: exampleRepo + exampleHierarchyConfig + `
   - kinds: [ResourceQuota]
-    hierarchyMode: hierarchicalQuota
+    hierarchyMode: inherit`},
	Check: func(p *Pass) {
		p.eachHierarchyEntry(func(config *target.Object, at diag.Path, entry hierarchyEntry) {
			if entry.Mode != "" && entry.Mode != "inherit" && entry.Mode != "none" {
				p.Report(config, Finding{Path: at.Key("hierarchyMode"), Message: fmt.Sprintf("%q is not a hierarchyMode", entry.Mode), Help: "use inherit or none"})
			}
		})
	},
})
