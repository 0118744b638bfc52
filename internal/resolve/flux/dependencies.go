package flux

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
)

// atDependsOn is the list of the syncs that a Kustomization or a HelmRelease waits for.
var atDependsOn = atSpec.Key("dependsOn")

// Dependency is an entry of that list. It names an object of the same kind.
type Dependency struct {
	On   known.ID
	Path diag.Path
}

// Dependencies returns the entries of an object's dependsOn.
func Dependencies(o *manifest.Object) (all []Dependency) {
	for i, entry := range o.Tree().At(atDependsOn).Items() {
		if id := reference(o, o.GroupKind(), &entry); id.Name != "" {
			all = append(all, Dependency{id, atDependsOn.Index(i).Key("name")})
		}
	}
	return all
}

// dependencyNames names the syncs that the object waits for.
func dependencyNames(o *manifest.Object) (names []string) {
	for _, dependency := range Dependencies(o) {
		names = append(names, dependency.On.String())
	}
	return names
}
