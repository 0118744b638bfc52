package argocd

import (
	"regexp"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// versionRange matches a revision such as 1.2.* or ">=1.0.0".
var versionRange = regexp.MustCompile(`[*^~<>=]|^v?\d+(\.\d+)?\.[xX]$`)

// sourceAt returns the top of a Git repository or an OCI artifact at a revision.
func sourceAt(url, revision string) follow.Source {
	source := follow.Source{Key: url, URL: url, Artifact: strings.HasPrefix(url, "oci://"), Path: "."}
	if url == "" || strings.Contains(url+revision, "{{") || strings.Contains(url+revision, "${") {
		return source
	}
	source.Remote = &remote.Ref{Kind: remote.Git, URL: url, Submodules: true}
	if source.Artifact {
		source.Remote = &remote.Ref{Kind: remote.Artifact, URL: url, ChartAtTop: true}
	}
	switch {
	case versionRange.MatchString(revision):
		source.Remote.Version = revision
	case strings.HasPrefix(revision, "sha256:"):
		source.Remote.Digest = revision
	case revision != "HEAD":
		source.Remote.Revision = revision
	}
	return source
}

// topOf returns the directory that stands for a repository, or why there is none.
func (i *instance) topOf(url, revision string) (string, *diag.Unchecked) {
	var notes follow.Sync
	top, _, _ := i.Locate(sourceAt(url, revision), &notes)
	if len(notes.Faults) > 0 {
		return "", &diag.Unchecked{Why: notes.Faults[0].Message, Help: notes.Faults[0].Help}
	}
	return top, notes.Unchecked
}
