package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "dropped-field", Severity: diag.Warning, Yields: true,
	Doc: `The server accepts a field and then discards it.

The release knows the field but its feature gate is off, or the CRD's schema
keeps no keys in that place. The apply succeeds and the setting has no effect.
Remove the field, or move to a release or CRD that keeps it.`,
	Example: example.Example{Args: "--kubernetes-version 1.25", Diff: example.Deployment + `
       topologySpreadConstraints:
       - maxSkew: 1
         topologyKey: kubernetes.io/hostname
         whenUnsatisfiable: ScheduleAnyway
         labelSelector:
           matchLabels: {app: web}
-        matchLabelKeys: [pod-template-hash]`},
	Check: analysis.ServerFaults(apiserver.Dropped),
})
