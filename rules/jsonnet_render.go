package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/jsonnet"
)

var _ = analysis.Register(analysis.Rule{
	ID: jsonnet.Rule, Severity: diag.Error, Requires: analysis.ArgoCD, Blocks: diag.BlocksSync,
	Doc: `A Jsonnet file of an Application does not evaluate to objects.

Argo CD evaluates each .jsonnet file of a directory source, and needs an object or
a list of objects from it. Otherwise the Application shows a ComparisonError.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: example.Application + `
== apps/settings.jsonnet
 local name = 'settings';
 {
   apiVersion: 'v1', kind: 'ConfigMap',
-  metadata: {name: title, namespace: 'shop'},
+  metadata: {name: name, namespace: 'shop'},
 }`},
	Check: analysis.RenderFailure,
})
