package flux

import (
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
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
		sync.Renderer = &build{declaring: k, from: from, dir: from.path(name), postBuild: postBuildOf(ctx, k)}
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
