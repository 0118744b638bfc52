package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
)

var _ = analysis.Register(analysis.Rule{
	ID: "invalid-flux-expression", Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `An expression of healthCheckExprs or readyExpr is not valid CEL.

Flux stalls the Kustomization or HelmRelease, and all that depends on it waits.
A readyExpr may use only self and dep, and must be a comparison or a condition.`,
	Example: example.Example{Args: example.FluxArgs, Diff: example.FluxApp + example.ShopConfigMap + example.FluxSync + `
   healthCheckExprs:
   - apiVersion: shop.example.com/v1
     kind: Shelf
-    current: status.conditions.exists(c c.type == 'Ready')
+    current: status.conditions.exists(c, c.type == 'Ready')`},
	Check: func(p *analysis.Pass) {
		if !flux.DeclaresSync(p.Declaration.Object) {
			return
		}
		for _, fault := range flux.ExpressionFaults(p.Declaration.Object) {
			fault.Effect = "Flux would stall this sync, and all that depends on it"
			p.ReportDeclaration(fault)
		}
	},
})
