// Package server stands for no tool at all: each document as it is written, by server-side apply.
package server

import (
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

func init() { target.Register(profile, target.Basic{}) }

var profile = applier.Profile{
	Name: applier.Server, Title: "the API server",

	ReadsFile:           func(file *manifest.File) bool { return !file.IsKptfile() && !file.IsHidden() },
	Parse:               manifest.ParseOptions{ItemsInherit: true},
	RefusesRepeatedKey:  true,
	DropsNullIn:         applier.LabelsAndAnnotations,
	DropsStrayNamespace: true,

	ServerSide:    true,
	FieldManagers: []string{"kubectl", "argocd-controller", "kustomize-controller", "helm-controller", "helm"},
}
