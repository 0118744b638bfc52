package rules

import (
	"cmp"
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "non-string-namespace", Severity: diag.Warning,
	Requires: analysis.ConfigSync,
	Doc: `metadata.namespace is a number or a boolean, and so counts as absent.

Config Sync gives no error. It puts the object where one without a namespace
goes: for a RootSync, in default. Put the name in quotes.`,
	Example: example.Example{Diff: example.ConfigMap + `
-  namespace: 2024
+  namespace: "2024"`},
	Check: func(p *analysis.Pass) {
		for _, c := range p.Placed {
			if configsync.ReplacesNamespace(c.Object) && p.Sends(c.Object) {
				written := c.Metadata.Get("namespace")
				p.ReportPlaced(c, diag.Finding{
					Path: diag.AtNamespace, Help: "put the name in quotes", Fix: quoting(written),
					Message: fmt.Sprintf("metadata.namespace is %s, not a string, so Config Sync would ignore it and sync %s into %s",
						written.Kind(), c.Object, cmp.Or(c.Namespace, "default")),
				})
			}
		}
	},
})
