package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
)

var _ = analysis.Register(analysis.Rule{
	ID: flux.MisreadField, Severity: diag.Warning, Requires: analysis.Flux,
	Doc: `Flux drops or changes a field of the kustomization at a sync's path.

Flux rewrites that one file before it builds, and reads it more leniently than
kustomize does. An unknown field vanishes, and a bare tag such as 1.10 becomes
1.1. If the field was meant as resources, Flux prunes all that it listed.`,
	Example: example.Example{Args: example.FluxArgs, Diff: example.FluxApp + example.ConfigMap + `
== apps/kustomization.yaml
 namespace: shop
 resources: [app.yaml]
-prefix: prod-
+namePrefix: prod-` + example.FluxSync},
	Check: analysis.RenderWarnings,
})
