package render

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"sync"

	"github.com/knvet/knvet/internal/read/manifest"
)

// repositoryPattern matches what kustomize hands to git. It does so only for the entries of a kustomization's lists.
var repositoryPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(git::)?((https?|ssh|file)://|github\.com[/:]|[a-z][a-z0-9-]*@[^?]*[/:])`)
})

func isRemote(entry string) bool { return repositoryPattern().MatchString(entry) }

func (b *build) requireRemote(file *manifest.File) {
	b.require(b.allow.Remote, file, "fetches a remote base or file", "--enable-remote")
}

// offline stands in for the transport that kustomize downloads through. Almost
// any path of a kustomization or a plugin may be a URL, and a patch can make
// it one, so no reading of the files could find them all.
type offline struct{ *build }

// RoundTrip implements http.RoundTripper.
func (o offline) RoundTrip(request *http.Request) (*http.Response, error) {
	asker := o.top
	for _, file := range slices.Backward(o.read) {
		if bytes.Contains(file.Data, []byte(request.URL.Host+request.URL.Path)) {
			asker = file
			break
		}
	}
	o.requireRemote(asker)
	return nil, o.refusal
}
