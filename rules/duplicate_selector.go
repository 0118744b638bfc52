package rules

import (
	"fmt"
	"strings"
)

var _ = register(Rule{
	ID: "duplicate-selector", Code: "KNV1029", Severity: Error, For: ConfigSyncOnly, Stops: WholePackage,
	Doc: `Two ClusterSelectors, or two NamespaceSelectors, have the same name.

Annotations find a selector by name alone, wherever it is declared. Rename one.`,
	Example: Example{Diff: exampleNamespaceSelector + `
 ---` + strings.Replace(exampleNamespaceSelector, "   name: prod", "-  name: prod\n+  name: production", 1)},
	Check: func(p *Pass) {
		for _, selector := range p.Selectors {
			if selector.Twin != nil && selector.Name != "" {
				p.Report(selector.Object, Finding{
					Path: atName, Help: "rename one of them, or delete it",
					Message: fmt.Sprintf("%s is already declared in %s", selector, selector.Twin.Where()),
				})
			}
		}
	},
})
