package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
)

var _ = analysis.Register(analysis.Rule{
	ID: argocd.UnwatchedApplication, Severity: diag.Warning,
	Doc: `An Application puts another in a namespace that Argo CD does not read.

A child that names no namespace goes to its parent's destination. The parent is
then healthy, and the child is never synced. Nothing is reported if the repository
sets application.namespaces or sourceNamespaces.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: `
== argocd/root.yaml
 apiVersion: argoproj.io/v1alpha1
 kind: Application
 metadata: {name: root, namespace: argocd}
 spec:
   project: default
-  destination: {name: in-cluster, namespace: default}
+  destination: {name: in-cluster, namespace: argocd}
   source: {repoURL: "https://git.example.com/fleet.git", path: children}
== children/shop.yaml
 apiVersion: argoproj.io/v1alpha1
 kind: Application
 metadata: {name: shop}
 spec:
   project: default
   destination: {name: in-cluster}
   source: {repoURL: "https://git.example.com/fleet.git", path: apps}` + example.AppSettings},
	Check: analysis.DeclarationFaults,
})
