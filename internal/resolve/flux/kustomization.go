package flux

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

var atPath = atSpec.Key("path")

func kustomizationSources(o *manifest.Object) []follow.Source {
	spec := o.Tree().At(atSpec)
	return sourceNamed(o, spec.Get("sourceRef"), spec.Get("path").Str(), atPath)
}

func followKustomization(ctx follow.Context, o *manifest.Object) []follow.Sync {
	k := declaringIn(ctx, o)
	sync := follow.Sync{Applier: applier.Flux, Destination: k.destination(), Declaration: target.Declaration{
		Field: atPath, Prune: k.spec.Get("prune").Bool(), PruneOnRemoval: prunesOnRemoval(k), Force: k.spec.Get("force").Bool(),
		DependsOn: dependencyNames(o),
	}}
	if k.spec.Get("path") == nil {
		sync.Field = atSpec.Key("sourceRef")
	}
	if !k.knows("path", "sourceRef", "components") {
		sync.Unchecked = restsOnUnknown("path, source or list of components")
		return []follow.Sync{sync}
	}
	name := k.spec.Get("path").Str()
	if from := openSource(ctx, sourceID(o, k.spec.Get("sourceRef")), name, &sync); from != nil {
		sync.Dir = from.inRepository(from.path(name))
		b := &build{declaring: k, from: from, dir: from.path(name), postBuild: postBuildOf(ctx, k), decrypts: k.spec.Get("decryption", "provider").IsSet()}
		if sync.Renderer = b; lacksItsParent(ctx, k) {
			// The parent may give it all of these.
			b.decrypts, b.postBuild = true, cmp.Or(b.postBuild, &postBuild{declaring: k})
			b.postBuild.holders = append(b.postBuild.holders, nil)
			sync.Configure = func(s *settings.Settings) { s.Namespace = cmp.Or(k.Namespace, "default") }
		}
	}
	return []follow.Sync{sync}
}

func prunesOnRemoval(k declaring) bool {
	switch policy := k.spec.Get("deletionPolicy").Str(); {
	case k.spec.Get("suspend").Bool() || policy == "Orphan":
		return false
	case policy == "Delete" || policy == "WaitForTermination":
		return true
	default:
		return k.spec.Get("prune").Bool()
	}
}

// lacksItsParent tells a Kustomization that is written to be built by another, though none does now, as
// that of an application that is switched off. It has no namespace, or lies apart from those that patch their children.
func lacksItsParent(ctx follow.Context, k declaring) bool {
	if ctx.Parent().Object != nil {
		return false
	}
	apart := false
	for _, other := range ctx.WrittenWhere(known.FluxKustomization, patchesChildren) {
		if filepath.Dir(other.Doc.File.Absolute) == filepath.Dir(k.Doc.File.Absolute) {
			return false
		}
		apart = true
	}
	return apart || k.Namespace == ""
}

func patchesChildren(o *manifest.Object) bool {
	return strings.Contains(string(o.Content()), "patches") && slices.ContainsFunc(o.Tree().At(atSpec).Get("patches").Items(), func(entry tree.Node) bool {
		text := entry.Get("patch").Str()
		return strings.Contains(text, "postBuild") || strings.Contains(text, "decryption") || strings.Contains(text, "targetNamespace")
	})
}

func kindsPatched(o *manifest.Object) (kinds []string) {
	for _, entry := range o.Tree().At(atSpec).Get("patches").Items() {
		if selector := entry.Get("target"); selector.Get("kind").IsSet() && !selector.Get("name").IsSet() {
			kinds = append(kinds, selector.Get("kind").Str())
		}
	}
	return kinds
}
