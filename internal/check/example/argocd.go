package example

// ArgoArgs checks a repository of Applications.
const ArgoArgs = "./..."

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

// Job is a sound Job, which ends within its metadata.
const Job = `
 apiVersion: batch/v1
 kind: Job
 spec:
   template:
     spec:
       restartPolicy: Never
       containers: [{name: migrate, image: images.example.com/migrate}]
 metadata:
   namespace: shop`
