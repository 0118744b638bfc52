package applier

import "github.com/knvet/knvet/internal/read/manifest"

// Server stands for no tool at all: each document as it is written, by server-side apply.
var Server = register(Profile{
	Name: "server", Title: "the API server",

	ReadsFile:          func(file *manifest.File) bool { return !file.IsKptfile() && !file.IsHidden() },
	Parse:              manifest.ParseOptions{ItemsInherit: true},
	RefusesRepeatedKey: true,
	DropsNullMetadata:  true,

	DropsStrayNamespace: true,

	ServerSide:    true,
	FieldManagers: []string{"kubectl", "argocd-controller", "kustomize-controller", "helm-controller", "helm"},
})
