// Package kubectl models kubectl apply -R -f, or -k where there is a kustomization.
package kubectl

import (
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
)

func init() { target.Register(profile, behavior{}) }

var profile = applier.Profile{
	Name: applier.Kubectl, Title: "kubectl apply",

	ReadsFile:                    applier.ExceptKptfile,
	Parse:                        manifest.ParseOptions{AnyKindIsList: true, ItemsInherit: true},
	MisreadsNestedKustomizations: true,
	SendsLocalConfig:             true,
	DropsNullIn:                  applier.LabelsAndAnnotations,
	DropsStrayNamespace:          true,

	FieldManagers: []string{"kubectl", "kubectl-client-side-apply"},
}

type behavior struct{ target.Basic }

// Renderer lets a kustomization load files only from its own directory.
func (behavior) Renderer(dir follow.Directory) render.Renderer {
	if !dir.HasKustomization() {
		return nil
	}
	return kustomizer.Renderer{Dir: dir.Path, RootOnly: true}
}
