package flux

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/support/memo"
)

var (
	deployment   = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	fluxInstance = schema.GroupKind{Group: operatorGroup, Kind: "FluxInstance"}
)

// installations returns the objects that install one of Flux's controllers: its
// Deployment, the operator's FluxInstance, or a release of either one's chart.
func installations(ctx follow.Context, controller string) []*manifest.Object {
	if applied := ctx.Find(known.ID{GroupKind: deployment, Namespace: known.FluxNamespace,
		Name: controller}); applied != nil {
		return []*manifest.Object{applied}
	}
	return writtenInstallations(ctx, controller)
}

// writtenInstallations is for a Flux that is installed from files which no sync reads.
func writtenInstallations(ctx follow.Context, controller string) []*manifest.Object {
	entry := ctx.Parent()
	for entry.Parent != nil {
		entry = entry.Parent
	}
	type key struct {
		entry      *manifest.File
		controller string
	}
	return memo.In[key, []*manifest.Object](ctx.Memo()).Get(key{entry.File, controller}, func() []*manifest.Object {
		isOtherRelease := func(o *manifest.Object) bool { return !strings.HasPrefix(o.Name, "flux") }
		releases := slices.DeleteFunc(slices.Clone(ctx.Written(known.HelmRelease)), isOtherRelease)
		return nearestTo(entry.File, slices.Concat(ctx.Named(deployment, controller), ctx.Written(fluxInstance), releases))
	})
}

// nearestTo keeps the objects that lie closest to an entry point, since each cluster may have a Flux of its own.
func nearestTo(entry *manifest.File, objects []*manifest.Object) []*manifest.Object {
	if entry == nil {
		return objects
	}
	for dir := filepath.Dir(entry.Absolute); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		isElsewhere := func(o *manifest.Object) bool { return !workspace.Within(o.Doc.File.Absolute, dir) }
		near := slices.DeleteFunc(slices.Clone(objects), isElsewhere)
		if len(near) > 0 {
			return near
		}
	}
	return objects
}

// The minor versions of Flux 2 that brought Helm 4, the refusal of an unset variable, and Go 1.27,
// whose JSON encoder takes a number as a key.
const (
	helm4Since       = 8
	strictSince      = 9
	numericKeysSince = 10
)

// isLenient reports whether the repository shows a Flux that replaces an unset variable with nothing.
func isLenient(ctx follow.Context, k kustomization) bool {
	const gate = "StrictPostBuildSubstitutions"
	var all controllers
	for _, o := range installations(ctx, kustomizeController) {
		c, _ := controllerIn(o, kustomizeController)
		all = append(all, c)
		if o.Content().Mentions(gate + "=false") {
			return true
		}
	}
	if slices.ContainsFunc(all, func(c controller) bool { return c.hasGate(gate) }) {
		return false
	}
	// A strict Flux no longer serves the beta versions.
	return k.GVK.Version != "v1" || all.anyBefore(strictSince)
}

var fluxVersion = regexp.MustCompile(`^[v~=]?(2)\.(\d+)`)
