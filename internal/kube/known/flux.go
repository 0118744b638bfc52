package known

import "k8s.io/apimachinery/pkg/runtime/schema"

// FluxKustomizeGroup is also the prefix of the labels and annotations that steer Flux's apply.
const FluxKustomizeGroup = "kustomize.toolkit.fluxcd.io"

// Flux's kinds that declare a sync.
var (
	FluxKustomization = schema.GroupKind{Group: FluxKustomizeGroup, Kind: "Kustomization"}
	HelmRelease       = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
)
