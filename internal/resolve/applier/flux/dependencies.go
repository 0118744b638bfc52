package flux

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
)

// Dependency is an entry of the dependsOn of a Kustomization or a HelmRelease. It names an object of the same kind.
type Dependency struct {
	On   known.ID
	Path diag.Path
}

// Dependencies returns the entries of an object's dependsOn.
func Dependencies(o *manifest.Object) (all []Dependency) {
	for _, entry := range specOf[struct{ DependsOn []objectRef }](o).DependsOn {
		if id := reference(o, o.GroupKind(), entry); id.Name != "" {
			all = append(all, Dependency{id, entry.Self.Path.Key("name")})
		}
	}
	return all
}

func dependencyIDs(o *manifest.Object) (ids []known.ID) {
	for _, dependency := range Dependencies(o) {
		ids = append(ids, dependency.On)
	}
	return ids
}

// dependencyNames names the syncs that the object waits for.
func dependencyNames(o *manifest.Object) (names []string) {
	for _, id := range dependencyIDs(o) {
		names = append(names, id.String())
	}
	return names
}
