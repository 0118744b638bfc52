package flux

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
)

var (
	deployment   = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	fluxInstance = schema.GroupKind{Group: "fluxcd.controlplane.io", Kind: "FluxInstance"}
)

// installations returns the objects that install one of Flux's controllers: its
// Deployment, the operator's FluxInstance, or a release of either one's chart.
func installations(ctx follow.Context, controller string) []*manifest.Object {
	if applied := ctx.Find(known.ID{GroupKind: deployment, Namespace: known.FluxNamespace,
		Name: controller}); applied != nil {
		return []*manifest.Object{applied}
	}
	// Flux is often installed from files that no sync reads.
	return nearestTo(ctx.Parent(), slices.Concat(
		ctx.WrittenWhere(deployment, func(o *manifest.Object) bool { return o.Name == controller }), ctx.Written(fluxInstance),
		ctx.WrittenWhere(known.HelmRelease, func(o *manifest.Object) bool { return strings.HasPrefix(o.Name, "flux") })))
}

// nearestTo keeps the objects that lie closest to a sync's entry point, since each cluster may have a Flux of its own.
func nearestTo(sync *target.Declaration, objects []*manifest.Object) []*manifest.Object {
	for sync.Parent != nil {
		sync = sync.Parent
	}
	if sync.File == nil {
		return objects
	}
	for dir := filepath.Dir(sync.File.Absolute); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		near := slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool { return !workspace.Within(o.Doc.File.Absolute, dir) })
		if len(near) > 0 {
			return near
		}
	}
	return objects
}

func setsGate(o *manifest.Object, gate string) bool {
	return o.Content().Mentions(gate)
}

// strictSince is the minor version, of kustomize-controller 1 and of Flux 2 alike, that refuses an unset variable.
const strictSince = 9

// isLenient reports whether the repository shows a Flux that replaces an unset variable with nothing.
func isLenient(ctx follow.Context, k kustomization) bool {
	const gate = "StrictPostBuildSubstitutions="
	found := installations(ctx, "kustomize-controller")
	if slices.ContainsFunc(found, func(o *manifest.Object) bool { return setsGate(o, gate+"false") }) {
		return true
	}
	if slices.ContainsFunc(found, func(o *manifest.Object) bool { return setsGate(o, gate+"true") }) {
		return false
	}
	// A strict Flux no longer serves the beta versions.
	return k.GVK.Version != "v1" || slices.ContainsFunc(found, isOlder)
}

var (
	imageVersion = regexp.MustCompile(`kustomize-controller:v?([01])\.(\d+)`)
	fluxVersion  = regexp.MustCompile(`^[v~=]?(2)\.(\d+)`)
)

func isOlder(o *manifest.Object) bool {
	spec := specOf[installationSpec](o)
	version := fluxVersion.FindStringSubmatch(cmp.Or(spec.Distribution.Version, spec.Values.Instance.Distribution.Version))
	for _, container := range spec.Template.Spec.Containers {
		if found := imageVersion.FindStringSubmatch(container.Image); found != nil {
			version = found
		}
	}
	if version == nil {
		return false
	}
	minor, _ := strconv.Atoi(version[2])
	return version[1] == "0" || minor < strictSince
}
