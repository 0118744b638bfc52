package known

import "k8s.io/apimachinery/pkg/runtime/schema"

// Argo CD's kinds.
var (
	Application    = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	ApplicationSet = schema.GroupKind{Group: "argoproj.io", Kind: "ApplicationSet"}
	AppProject     = schema.GroupKind{Group: "argoproj.io", Kind: "AppProject"}
)

// Argo CD's annotations on the objects that it applies.
const (
	ArgoHook        = "argocd.argoproj.io/hook"
	ArgoSyncOptions = "argocd.argoproj.io/sync-options"
	ArgoSyncWave    = "argocd.argoproj.io/sync-wave"
)
