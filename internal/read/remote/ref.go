// Package remote finds what knvet pull has put in the cache: charts, files, Git repositories and OCI artifacts.
// It opens no connection.
package remote

import (
	"cmp"
	"regexp"
	"strings"
)

// Kind is what a Ref leads to.
type Kind string

// A Chart is pulled as its archive and a File as it is. Git and Artifact are pulled as directories.
const (
	Chart    Kind = "chart"
	File     Kind = "file"
	Git      Kind = "repository"
	Artifact Kind = "artifact"
)

// Ref names something on a server, as a file of the repository does.
type Ref struct {
	Kind Kind
	// URL is a Helm repository's, a file's, a Git repository's, or starts with oci://.
	URL string
	// Name is a chart's. It is empty if an oci:// URL ends in it.
	Name string `json:",omitempty"`
	// Version is a semantic version or a range. With none of Version, Revision and Digest,
	// a Ref leads to the newest chart, the default branch or the tag latest.
	Version string `json:",omitempty"`
	// Filter is a regular expression for the tags that Version chooses from.
	Filter string `json:",omitempty"`
	// Revision is a tag, or in Git also a branch, a full ref or a commit. It outranks Version.
	Revision string `json:",omitempty"`
	// Digest, as sha256:..., outranks both in a registry.
	Digest string `json:",omitempty"`
	// MediaType chooses the layer of an artifact.
	MediaType string `json:",omitempty"`
	// ChartAtTop is set if an artifact that is a Helm chart is unpacked without the directory around it.
	ChartAtTop bool `json:",omitempty"`
	// PlainHTTP is for a registry without TLS.
	PlainHTTP bool `json:",omitempty"`
	// Submodules is set if those of a Git repository are wanted too.
	Submodules bool `json:",omitempty"`
	// MayBeRepository is set for a File whose URL could be that of a Git repository, which is tried next.
	MayBeRepository bool `json:",omitempty"`
}

// AllLayers is the MediaType for an image whose layers are unpacked over each other.
const AllLayers = "*"

var userInfo = regexp.MustCompile(`(?i)([a-z]://)[^/\s]*@`)

// WithoutLogin drops the user and the password from each URL in a text.
func WithoutLogin(text string) string { return userInfo.ReplaceAllString(text, "$1") }

// Address may be shown: it has no login, and no query, which could hold a token.
func (r Ref) Address() string {
	address, _, _ := strings.Cut(WithoutLogin(r.URL), "?")
	if r.Name != "" {
		address = strings.TrimSuffix(address, "/") + "/" + r.Name
	}
	return address
}

// String is the address, and the version that is asked for.
func (r Ref) String() string {
	return strings.TrimSpace(r.Address() + " " + cmp.Or(r.Digest, r.Revision, r.Version))
}
