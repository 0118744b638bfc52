package rules

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "duplicate-selector", Code: "KNV1029", Severity: diag.Error,
	Requires: analysis.ConfigSync, Blocks: diag.BlocksSync,
	Doc: `Two ClusterSelectors, or two NamespaceSelectors, have the same name.

Annotations find a selector by name alone, wherever it is declared. Rename one.`,
	Example: example.Example{Diff: example.NamespaceSelector + `
 ---` + strings.Replace(example.NamespaceSelector, "   name: prod", "-  name: prod\n+  name: production", 1)},
	Check: func(p *analysis.Pass) {
		for _, selector := range configsync.SelectorsOf(p.Sync).All {
			if selector.Earlier != nil && selector.Name != "" {
				p.Report(selector.Object, diag.Finding{
					Path: diag.AtName, Help: "rename one of them, or delete it",
					Message: fmt.Sprintf("%s is already declared in %s", selector, selector.Earlier.Where()),
					Related: selector.Earlier.Related("the first declaration"),
				})
			}
		}
	},
})
