package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

var _ = analysis.Register(analysis.Rule{
	ID: "retired-flux-version", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `An object of Flux has an API version that Flux has retired.

That is an error if the cluster's syncs install a Flux that no longer serves it,
and otherwise a warning: the next upgrade of Flux would break it. A CRD in the
repository outranks this. flux migrate -f . rewrites the files.`,
	Example: example.Example{Args: "--applier flux --unknown-kinds ignore", Diff: `
 apiVersion: fluxcd.controlplane.io/v1
 kind: FluxInstance
 metadata: {name: flux, namespace: flux-system}
 spec:
   distribution: {version: 2.8.x, registry: ghcr.io/fluxcd}
 ---
-apiVersion: source.toolkit.fluxcd.io/v1beta2
+apiVersion: source.toolkit.fluxcd.io/v1
 kind: HelmRepository
 metadata: {name: charts, namespace: flux-system}
 spec:
   url: https://charts.example.com`},
	Check: checkRetiredFluxVersion,
})

func checkRetiredFluxVersion(p *analysis.Pass) {
	for object := range p.Applied() {
		retired, isRetired := flux.RetirementOf(object.GVK)
		if !isRetired || object.Availability != catalog.Unknown {
			continue
		}
		f := diag.Finding{
			Path: diag.AtAPIVersion, Group: object.APIVersion,
			Message: fmt.Sprintf("Flux 2.%d and later do not serve %s", retired.Minor, object.APIVersion),
			Help:    fmt.Sprintf("use %s/%s; flux migrate -f . rewrites the files", object.GVK.Group, retired.Successor),
		}
		if installed := flux.OldestRelease(p.Cluster); installed >= retired.Minor {
			f.Message += fmt.Sprintf(", and the cluster gets Flux 2.%d", installed)
			f.Group = ""
		} else {
			f.Doubts = f.Doubts.With(diag.FluxMayBeOlder, "")
		}
		p.Report(object, f)
	}
}
