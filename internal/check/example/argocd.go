package example

// ArgoArgs checks a repository that lacks Argo CD's own CRDs.
const ArgoArgs = "--unknown-kinds ignore ./..."

// Application applies the directory apps. It ends within its source.
const Application = `
== argocd/shop.yaml
 apiVersion: argoproj.io/v1alpha1
 kind: Application
 metadata: {name: shop, namespace: argocd}
 spec:
   project: retail
   destination: {name: in-cluster}
   source:
     repoURL: https://git.example.com/fleet.git
     path: apps`

// AppSettings is a sound file in that directory.
const AppSettings = `
== apps/settings.yaml
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: settings, namespace: shop}`
