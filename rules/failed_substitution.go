package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
)

var _ = analysis.Register(analysis.Rule{
	ID: flux.FailedSubstitution, Severity: diag.Error, Requires: analysis.Flux, Blocks: diag.BlocksSync, OnKey: true,
	Doc: `Flux cannot substitute an object's variables.

Flux takes every ${...} for a variable, also in a script or a dashboard, and
fails on one that it cannot read, such as ${a.b}. Write $${ there, or annotate
the object with kustomize.toolkit.fluxcd.io/substitute: disabled. It also fails
on a variable whose name has a dash or a dot, and on a value that breaks the YAML.`,
	Example: example.Example{Args: example.FluxArgs, Diff: example.FluxApp + example.ShopConfigMap + `
 data:
-  log.properties: dir=${user.home}
+  log.properties: dir=$${user.home}` + example.FluxSync + `
   postBuild:
     substitute:
       DOMAIN: example.com`},
	Check: func(p *analysis.Pass) {
		analysis.RenderFailure(p)
		analysis.DocumentFaults(p)
	},
})
