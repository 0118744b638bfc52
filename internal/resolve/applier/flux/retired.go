package flux

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Retirement says which Flux stopped serving a version of one of its groups.
type Retirement struct {
	// Minor is the first release of Flux 2 without it.
	Minor     int
	Successor string
}

// retirements are by the group's first word and the version.
var retirements = map[string]Retirement{
	"source/v1beta1": {7, "v1"}, "source/v1beta2": {8, "v1"},
	"kustomize/v1beta1": {7, "v1"}, "kustomize/v1beta2": {8, "v1"},
	"helm/v2beta1": {7, "v2"}, "helm/v2beta2": {8, "v2"},
	"notification/v1beta1": {7, "v1beta3"}, "notification/v1beta2": {9, "v1beta3"},
	"image/v1beta1": {7, "v1"}, "image/v1beta2": {9, "v1"},
}

// RetirementOf returns false for a version that the newest Flux serves, or that Flux never had.
func RetirementOf(gvk schema.GroupVersionKind) (Retirement, bool) {
	word, isOfFlux := strings.CutSuffix(gvk.Group, ".toolkit.fluxcd.io")
	retirement, isRetired := retirements[word+"/"+gvk.Version]
	if gvk.Kind == "Receiver" {
		retirement.Successor = "v1"
	}
	return retirement, isOfFlux && isRetired
}

// OldestRelease returns the minor version of the oldest Flux 2 that the cluster's syncs install, or 0.
var OldestRelease = target.PerCluster(func(c *target.Cluster) (oldest int) {
	for _, kind := range []schema.GroupKind{deployment, fluxInstance, known.HelmRelease} {
		for _, applied := range c.OfKind(kind) {
			if minor := releaseIn(applied.Object.Object); minor > 0 && (oldest == 0 || minor < oldest) {
				oldest = minor
			}
		}
	}
	return oldest
})

// newestRelease is what a FluxInstance gets for the version 2.x.
const newestRelease = 10

func releaseIn(o *manifest.Object) int {
	if o.Is(deployment) && o.Name != kustomizeController {
		return 0
	}
	distribution := cmp.Or(o.Get("spec", "distribution"), o.Get("spec", "values", "instance", "distribution"))
	version := distribution.Get("version")
	if version.Str() == "2.x" {
		return newestRelease
	}
	if !o.Is(deployment) && version == nil {
		return 0
	}
	installed, _ := controllerIn(o, kustomizeController)
	return installed.fluxMinor
}
