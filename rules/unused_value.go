package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm"
)

var _ = analysis.Register(analysis.Rule{
	ID: helm.UnusedValue, Severity: diag.Warning,
	Doc: `A value that a release gives its chart has no effect.

Helm ignores a key that no template reads, so a typo, a block at the wrong level
or a key that the chart has renamed goes unnoticed. A key is reported if the
chart's own values lack it, and neither removing nor changing it alters the
output.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: example.Application + `
     helm:
-      valuesObject: {mdoe: slow}
+      valuesObject: {mode: slow}
== apps/Chart.yaml
 {apiVersion: v2, name: shop, version: 1.0.0}
== apps/values.yaml
 mode: fast
== apps/templates/settings.yaml
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: settings, namespace: shop}
 data:
   mode: {{ .Values.mode }}`},
	Check: analysis.RenderWarnings,
})
