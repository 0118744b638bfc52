package rules

import (
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
)

var _ = analysis.Register(analysis.Rule{
	ID: flux.CrossNamespaceSource, Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `A sync names a source in another namespace, and its controller forbids that.

The repository shows a controller with --no-cross-namespace-refs, in its
Deployment or by a multitenant FluxInstance. Flux then denies access to the
source, and applies nothing.`,
	Example: example.Example{Args: example.FluxArgs, Diff: example.FluxApp + example.ShopConfigMap + `
== clusters/prod/flux.yaml
 apiVersion: fluxcd.controlplane.io/v1
 kind: FluxInstance
 metadata: {name: flux, namespace: flux-system}
 spec:
   distribution: {version: 2.x, registry: ghcr.io/fluxcd}
   cluster: {multitenant: true}` + strings.Replace(example.FluxSync,
		"\n   sourceRef: {kind: GitRepository, name: flux-system}", `
-  sourceRef: {kind: GitRepository, name: flux-system, namespace: platform}
+  sourceRef: {kind: GitRepository, name: flux-system}`, 1)},
	Check: analysis.DeclarationFaults,
})
