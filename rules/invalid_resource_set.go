package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
)

var _ = analysis.Register(analysis.Rule{
	ID: flux.InvalidResourceSet, Severity: diag.Error, Requires: analysis.Flux, Blocks: diag.BlocksSync,
	Doc: `The Flux Operator cannot render the templates of a ResourceSet.

It then applies nothing of that set. A template fails on a key that an input
lacks, on a function that the operator does not have, and if what it prints is
not YAML. For a key that only some inputs have, write get inputs "KEY".`,
	Example: example.Example{Args: example.FluxArgs, Diff: `
== clusters/prod/tenants.yaml
 apiVersion: fluxcd.controlplane.io/v1
 kind: ResourceSet
 metadata: {name: tenants, namespace: flux-system}
 spec:
   inputs:
   - tenant: shop
   resources:
   - apiVersion: v1
     kind: Namespace
     metadata:
-      name: << inputs.tennant >>
+      name: << inputs.tenant >>`},
	Check: analysis.RenderFailure,
})
