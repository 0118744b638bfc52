package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/reference"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unmatched-selector", Severity: diag.Warning,
	Doc: `A selector narrowly misses what it is meant for, or names a port that this lacks.

A Service then has no endpoints, a ServiceMonitor or PodMonitor scrapes nothing,
and a PodDisruptionBudget protects nothing. Operators also make Pods, so this is
reported only if the same sync has a workload or Service of the same name, or one
that differs in a single label.`,
	Example: example.Example{Diff: example.Deployment + `
 ---
 apiVersion: v1
 kind: Service
 metadata:
   name: web
 spec:
   ports:
   - port: 80
   selector:
     app: web
-    tier: front`},
	Check: referenceCheck(reference.Unmatched),
})
