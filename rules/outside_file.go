package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
)

var _ = analysis.Register(analysis.Rule{
	ID: argocd.OutsideFile, Severity: diag.Warning,
	Doc: `An Application's kustomization loads a file from outside its own directory.

Argo CD's kustomize answers "is not in or below" unless kustomize.buildOptions in
argocd-cm lifts the load restriction. Where that ConfigMap is in the repository,
it decides: the build passes or fails as it would there.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: example.Application + `
== apps/kustomization.yaml
-resources: [../base/settings.yaml]
+resources: [../base]
== base/kustomization.yaml
 resources: [settings.yaml]
== base/settings.yaml
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: settings, namespace: shop}`},
	Check: analysis.RenderWarnings,
})
