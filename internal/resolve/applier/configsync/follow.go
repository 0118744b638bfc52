package configsync

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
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
	s.SyncName, s.SourceFormat = object.Name, rootFormat(spec)
	if object.Is(known.RepoSync) {
		s.SourceFormat = settings.Unstructured
		s.Namespace = cmp.Or(object.Namespace, placeholderNamespace(object))
	}
}

// rootFormat returns the format that the spec of a root source gives.
func rootFormat(spec *tree.Node) settings.SourceFormat {
	if format := spec.Get("sourceFormat").Str(); format == "" || format == string(settings.Hierarchy) {
		return settings.Hierarchy
	}
	return settings.Unstructured
}

// placeholderNamespace is for a RepoSync that names none. The name of its selector keeps teams apart.
func placeholderNamespace(repoSync *manifest.Object) string {
	if selector, _ := repoSync.Annotation(known.SelectNamespaces); len(validation.IsDNS1123Label(selector)) == 0 {
		return selector
	}
	return "default"
}

// adoptNamespace is for the source of a RepoSync whose namespaces only the cluster knows.
// If its objects name one, that is taken to be among them.
func adoptNamespace(t *target.Sync) {
	repoSync := t.Declaration.Object
	if repoSync == nil || repoSync.Namespace != "" || !repoSync.HasAnnotation(known.SelectNamespaces) {
		return
	}
	i := slices.IndexFunc(t.Declared, func(o *target.Object) bool { return o.Namespace != "" })
	if i >= 0 && IsRepoSync(t) {
		t.Settings.Namespace = t.Declared[i].Namespace
	}
}
