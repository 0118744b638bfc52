package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
)

var _ = analysis.Register(analysis.Rule{
	ID: argocd.EmptyGenerator, Severity: diag.Warning,
	Doc: `A generator of an ApplicationSet matches nothing.

Argo CD reports no error. It makes no Application, and deletes those that the
generator gave before. This is reported for a git generator's pattern, for a
selector that drops every element, and for a label that is a typo of a cluster's.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: `
== argocd/shop.yaml
 apiVersion: argoproj.io/v1alpha1
 kind: ApplicationSet
 metadata: {name: shop, namespace: argocd}
 spec:
   generators:
   - git:
       repoURL: https://git.example.com/fleet.git
       revision: HEAD
-      directories: [{path: aps}]
+      directories: [{path: apps}]
   template:
     metadata: {name: "{{path.basename}}"}
     spec:
       project: default
       destination: {name: in-cluster}
       source: {repoURL: "https://git.example.com/fleet.git", path: apps}` + example.AppSettings},
	Check: analysis.DeclarationFaults,
})
