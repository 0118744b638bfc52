package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/setters"
)

var _ = analysis.Register(analysis.Rule{
	ID: setters.FailingMutator, Severity: diag.Error, Blocks: diag.BlocksSync, Requires: analysis.Kpt,
	Doc: `A mutator of the Kptfile would fail, so kpt fn render would stop.

knvet runs set-namespace, set-labels, set-annotations and apply-replacements in
memory. The usual cause is a replacement whose source or field is not there. Nothing
is reported if the package also has a mutator that knvet does not run.`,
	Example: example.Example{Diff: example.ShopConfigMap + `
== Kptfile
 apiVersion: kpt.dev/v1
 kind: Kptfile
 metadata:
   name: shop
 pipeline:
   mutators:
   - image: set-namespace:v0.4
-    configMap: {name: shop}
+    configMap: {namespace: shop}`},
	Check: func(p *analysis.Pass) {
		p.EachRenderWarning(func(f diag.Finding) diag.Finding {
			f.Effect = "kpt fn render would stop"
			return f
		})
	},
})
