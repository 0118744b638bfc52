package flux

import (
	"cmp"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/remote"
)

// remote returns what source-controller fetches for a GitRepository or an OCIRepository, or nil if that is unknown.
func (d sourceObject) remote() *remote.Ref {
	if d.url() == "" || !d.knows("ref") {
		return nil
	}
	ref := d.spec.Ref
	if d.Kind == ociRepository {
		artifact := &remote.Ref{
			Kind: remote.Artifact, URL: d.url(), PlainHTTP: d.spec.Insecure, MediaType: d.spec.LayerSelector.MediaType,
			Digest: ref.Digest, Version: ref.Semver, Filter: ref.SemverFilter,
		}
		if ref.Semver == "" {
			artifact.Revision = ref.Tag
		}
		return artifact
	}
	repository := &remote.Ref{Kind: remote.Git, URL: d.url(), Submodules: d.spec.RecurseSubmodules}
	switch {
	case ref.Commit != "" || ref.Name != "":
		repository.Revision = cmp.Or(ref.Commit, ref.Name)
	case ref.Semver != "":
		repository.Version = ref.Semver
	case ref.Tag != "":
		repository.Revision = "refs/tags/" + ref.Tag
	default:
		repository.Revision = "refs/heads/" + cmp.Or(ref.Branch, "master")
	}
	return repository
}

// revisionPath returns the field of ref that counts.
func (d sourceObject) revisionPath() diag.Path {
	ref := d.spec.Ref
	for _, field := range []struct{ key, value string }{
		{"digest", ref.Digest}, {"commit", ref.Commit}, {"name", ref.Name},
		{"semver", ref.Semver}, {"tag", ref.Tag}, {"branch", ref.Branch},
	} {
		if field.value != "" {
			return atSpec.Key("ref").Key(field.key)
		}
	}
	return atSpec.Key("url")
}
