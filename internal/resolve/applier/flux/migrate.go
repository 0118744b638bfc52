package flux

import (
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

// MigratesVersions reports whether Flux applies the sync, and moves managedFields to an object's new API version.
func MigratesVersions(t *target.Sync) bool {
	return t.Applier.Is(applier.Flux) && hasMigrateGate(t.Cluster)
}

var hasMigrateGate = target.PerCluster(func(c *target.Cluster) bool {
	// Flux is often installed from files that no sync reads.
	installers := slices.Concat(
		c.Syncs[0].WrittenAs(deployment, "kustomize-controller"), c.Syncs[0].WrittenAs(fluxInstance, "flux"))
	for _, applied := range slices.Concat(c.OfKind(deployment), c.OfKind(fluxInstance), c.OfKind(known.HelmRelease)) {
		installers = append(installers, applied.Object.Object)
	}
	return slices.ContainsFunc(installers, func(o *manifest.Object) bool {
		return o.Content().Mentions("MigrateAPIVersion=true")
	})
})
