package applier

import "github.com/knvet/knvet/internal/read/manifest"

// Kubectl is kubectl apply -R -f, or -k where there is a kustomization.
var Kubectl = register(Profile{
	Name: "kubectl", Title: "kubectl apply",

	ReadsFile:           func(file *manifest.File) bool { return !file.IsKptfile() },
	Parse:               manifest.ParseOptions{AnyKindIsList: true, ItemsInherit: true},
	BuildsRootOnly:      true,
	SendsKustomizations: true,
	SendsLocalConfig:    true,
	DropsNullMetadata:   true,

	DropsStrayNamespace: true,

	FieldManagers: []string{"kubectl", "kubectl-client-side-apply"},
})
