package flux

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/support/memo"
)

var atPath = atSpec.Key("path")

type kustomization struct {
	declaring
	spec kustomizationSpec
}

func kustomizationSources(o *manifest.Object) []follow.Source {
	ref := specOf[struct{ SourceRef objectRef }](o).SourceRef
	return sourceNamed(o, ref, o.At(atPath).Str(), atPath)
}

var variableReference = regexp.MustCompile(`\$\{[^}]*\}`)

// pathPattern returns nothing for a path that starts with a variable, which would match too much.
func pathPattern(o *manifest.Object) string {
	written := o.At(atPath).Str()
	pattern := path.Clean(variableReference.ReplaceAllString(written, "*"))
	if !variableReference.MatchString(written) || strings.HasPrefix(pattern, "*") {
		return ""
	}
	return strings.TrimPrefix(pattern, "/")
}

func followKustomization(ctx follow.Context, o *manifest.Object) []follow.Sync {
	k := kustomization{declaringIn(ctx, o), specOf[kustomizationSpec](o)}
	sync := follow.Sync{Applier: applier.Flux, Destination: k.destination(k.spec.KubeConfig)}
	sync.Declaration = follow.Declaration{
		Field: atPath, Prune: k.spec.Prune, PruneOnRemoval: prunesOnRemoval(k), Force: k.spec.Force,
		DependsOn: dependencyNames(o),
	}
	sync.Inputs.Objects = holderIDs(o, k.spec.PostBuild.SubstituteFrom)
	installed := controllersOf(ctx, kustomizeController)
	sync.Faults, sync.EarlyKinds = installed.crossNamespaceFaults(k.declaring, k.spec.SourceRef), installed.earlyKinds()
	if k.spec.Dir.Node == nil {
		sync.Field = atSpec.Key("sourceRef")
	}
	if !k.knows("path", "sourceRef", "components") {
		sync.Unchecked = restsOnUnknown("path, source or list of components")
		return []follow.Sync{sync}
	}
	name := k.spec.Dir.Str()
	if from := openSource(ctx, sourceID(o, k.spec.SourceRef), name, &sync); from != nil {
		sync.Dir = from.inRepository(from.path(name))
		b := &build{kustomization: k, from: from, dir: from.path(name), postBuild: postBuildOf(ctx, k)}
		b.decrypts, b.noRemoteBases = k.spec.Decryption.Provider.IsSet(), installed.set("no-remote-bases")
		b.refusesNumericKeys = k.GVK.Version != "v1" || installed.anyBefore(numericKeysSince)
		sync.Renderer = b
		if lacksItsParent(ctx, k) {
			// The parent may give it all of these.
			b.decrypts, b.postBuild = true, cmp.Or(b.postBuild, &postBuild{kustomization: k})
			b.postBuild.holders = append(b.postBuild.holders, nil)
			sync.Configure = func(s *settings.Settings) { s.Namespace = cmp.Or(k.Namespace, "default") }
		}
	}
	return []follow.Sync{sync}
}

func prunesOnRemoval(k kustomization) bool {
	switch policy := k.spec.DeletionPolicy; {
	case k.spec.Suspend || policy == "Orphan":
		return false
	case policy == "Delete" || policy == "WaitForTermination":
		return true
	default:
		return k.spec.Prune
	}
}

// lacksItsParent recognizes a Kustomization that is written to be built by another, though none does now, as
// that of an application that is switched off. It has no namespace, or lies apart from those that patch their children.
func lacksItsParent(ctx follow.Context, k kustomization) bool {
	if ctx.Parent().Object != nil {
		return false
	}
	patching := dirsThatPatchChildren(ctx)
	return !patching[filepath.Dir(k.Doc.File.Absolute)] && (len(patching) > 0 || k.Namespace == "")
}

func dirsThatPatchChildren(ctx follow.Context) workspace.Scope {
	type key struct{}
	return memo.In[key, workspace.Scope](ctx.Memo()).Get(key{}, func() workspace.Scope {
		dirs := workspace.Scope{}
		for _, o := range ctx.Written(known.FluxKustomization) {
			if patchesChildren(o) {
				dirs[filepath.Dir(o.Doc.File.Absolute)] = true
			}
		}
		return dirs
	})
}

func patchesChildren(o *manifest.Object) bool {
	return slices.ContainsFunc(patchesOf(o), func(p patch) bool {
		return strings.Contains(p.Patch, "postBuild") || strings.Contains(p.Patch, "decryption") ||
			strings.Contains(p.Patch, "targetNamespace")
	})
}

func kindsPatched(o *manifest.Object) (kinds []string) {
	for _, p := range patchesOf(o) {
		if p.Target.Kind != "" && p.Target.Name == "" {
			kinds = append(kinds, p.Target.Kind)
		}
	}
	return kinds
}

func patchesOf(o *manifest.Object) []patch { return specOf[struct{ Patches []patch }](o).Patches }
