package configsync

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
)

func follower(kind schema.GroupKind) follow.Follower {
	return follow.Follower{
		Kind: kind, Applier: applier.ConfigSync, StaysInPackage: true,
		Sources: sources, IsPatch: isPatch, Follow: followSync,
	}
}

// isPatch holds for a sync that names no source, and no way to log in to one.
func isPatch(object *manifest.Object) bool {
	return follow.LacksSeveral("repo", "auth")(object) && follow.LacksSeveral("image", "auth")(object)
}

func sourceType(spec *tree.Node) string { return cmp.Or(spec.Get("sourceType").Str(), "git") }

func sources(object *manifest.Object) []follow.Source {
	spec := object.Tree().Get("spec")
	kind := sourceType(spec)
	url := map[string]string{"git": spec.Get("git", "repo").Str(), "oci": spec.Get("oci", "image").Str()}[kind]
	if url == "" {
		return nil
	}
	named := follow.Source{Key: url, URL: url, Artifact: kind == "oci", Path: spec.Get(kind, "dir").Str()}
	named.Field = diag.At("spec", kind, "dir")
	switch revision := spec.Get("git", "revision").Str(); {
	case named.Artifact:
		named.Remote = &remote.Ref{Kind: remote.Artifact, URL: "oci://" + url, MediaType: remote.AllLayers}
		named.RevisionField = diag.At("spec", "oci", "image")
	case revision == "" || revision == "HEAD":
		branch := cmp.Or(spec.Get("git", "branch").Str(), "master")
		named.Remote = &remote.Ref{Kind: remote.Git, URL: url, Revision: branch, Submodules: true}
		named.RevisionField = diag.At("spec", "git", "branch")
	default:
		named.Remote = &remote.Ref{Kind: remote.Git, URL: url, Revision: revision, Submodules: true}
		named.RevisionField = diag.At("spec", "git", "revision")
	}
	return []follow.Source{named}
}

func followSync(c follow.Context, object *manifest.Object) []follow.Sync {
	spec := object.Tree().Get("spec")
	sync := follow.Sync{Applier: applier.ConfigSync, Configure: func(s *settings.Settings) { configure(s, object, spec) }}
	policy, _ := object.Annotation("configsync.gke.io/deletion-propagation-policy")
	sync.PruneOnRemoval = policy == "Foreground"
	switch named := sources(object); {
	case len(named) > 0:
		_, sync.Dir, _ = c.Locate(named[0], &sync)
	case sourceType(spec) == "helm":
		if !followChart(c, object, &sync) {
			return nil
		}
	default:
		// A sync without a source has a finding of its own.
		return nil
	}
	return []follow.Sync{sync}
}

func configure(s *settings.Settings, object *manifest.Object, spec *tree.Node) {
	s.SyncName, s.SourceFormat = object.Name, settings.Unstructured
	if object.Is(known.RepoSync) {
		s.Namespace = cmp.Or(object.Namespace, "default")
	} else if format := spec.Get("sourceFormat").Str(); format == "" || format == string(settings.Hierarchy) {
		s.SourceFormat = settings.Hierarchy
	}
}
