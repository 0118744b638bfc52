package example

// Pieces of examples on Flux. FluxSync applies the directory apps, where FluxApp starts a file.
const (
	FluxApp = `
== apps/app.yaml`

	FluxSync = `
== clusters/prod/apps.yaml
 apiVersion: kustomize.toolkit.fluxcd.io/v1
 kind: Kustomization
 metadata:
   name: apps
   namespace: flux-system
 spec:
   interval: 10m
   prune: true
   sourceRef: {kind: GitRepository, name: flux-system}
   path: ./apps`

	// FluxArgs checks the whole repository, which lacks Flux's own CRDs.
	FluxArgs = "--unknown-kinds ignore ./..."
)
