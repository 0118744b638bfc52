package known

import "k8s.io/apimachinery/pkg/runtime/schema"

// FluxKustomizeGroup is also the prefix of the labels and annotations that steer Flux's apply.
const FluxKustomizeGroup = "kustomize.toolkit.fluxcd.io"

// FluxSourceGroup is that of GitRepository and the other sources.
const FluxSourceGroup = "source.toolkit.fluxcd.io"

// FluxNamespace is where Flux is usually installed. It is also the name of the sync that an installation makes.
const FluxNamespace = "flux-system"

// Flux's kinds that declare a sync.
var (
	FluxKustomization = schema.GroupKind{Group: FluxKustomizeGroup, Kind: "Kustomization"}
	HelmRelease       = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
)
