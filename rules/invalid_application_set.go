package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
)

var _ = analysis.Register(analysis.Rule{
	ID: argocd.InvalidApplicationSet, Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `An ApplicationSet cannot generate its Applications.

A template fails, a generator is malformed, or the Applications do not get valid
names that differ. The controller reports that in the ApplicationSet's status,
and does not create or update them.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: `
== argocd/shop.yaml
 apiVersion: argoproj.io/v1alpha1
 kind: ApplicationSet
 metadata: {name: shop, namespace: argocd}
 spec:
   generators:
   - list:
       elements: [{cluster: east}, {cluster: west}]
   template:
-    metadata: {name: shop}
+    metadata: {name: "shop-{{cluster}}"}
     spec:
       project: default
       destination: {name: "{{cluster}}"}
       source: {repoURL: "https://git.example.com/fleet.git", path: apps}` + example.AppSettings},
	Check: analysis.DeclarationFaults,
})
