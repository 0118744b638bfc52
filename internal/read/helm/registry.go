package helm

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
)

// Remote is a chart in a Helm repository or an OCI registry.
type Remote struct {
	// Repository starts with https://, http:// or oci://. In a registry, it may end in the chart's name, and Name be empty.
	Repository, Name string
	// Version may be a range, or empty for the newest. Digest, as sha256:..., outranks it in a registry.
	Version, Digest string
	// PlainHTTP is for a registry without TLS.
	PlainHTTP bool
}

var exactVersion = regexp.MustCompile(`^v?\d+\.\d+\.\d+([-+][\w.+-]*)?$`)

func isExact(version string) bool { return exactVersion.MatchString(version) }

func (j *job) loadRemote(ctx context.Context, r Remote, named manifest.Site) (*chart, error) {
	if !j.env.Allow.Remote {
		return nil, &render.PermissionError{File: named.Doc.File, Asks: "takes a chart from a registry", Flag: "--enable-remote"}
	}
	pull, _ := pulls.LoadOrStore(r, &download{})
	archive, err := pull.(*download).get(func() ([]byte, error) { return j.fetch(ctx, r, named) })
	if err != nil {
		return nil, err
	}
	return j.unpack(archive, named)
}

// pulls holds a download for each Remote, so that releases of one chart fetch it once.
var pulls sync.Map

type download struct {
	sync.Mutex
	archive []byte
}

func (d *download) get(fetch func() ([]byte, error)) (_ []byte, err error) {
	d.Lock()
	defer d.Unlock()
	if d.archive == nil {
		d.archive, err = fetch()
	}
	return d.archive, err
}

// fetch asks the registry, unless the cache has the very version.
func (j *job) fetch(ctx context.Context, r Remote, named manifest.Site) ([]byte, error) {
	store, pinned := openCache(), r.Digest != "" || isExact(r.Version)
	if archive := store.get(r); pinned && archive != nil {
		return archive, nil
	}
	archive, err := j.pull(ctx, r, named)
	if err == nil && pinned {
		store.put(r, archive)
	}
	return archive, err
}

func (j *job) pull(ctx context.Context, r Remote, named manifest.Site) ([]byte, error) {
	flags, reference, ok := r.arguments()
	if !ok {
		return nil, unchecked("its chart's repository is not an http, https or oci URL", "put the chart in the repository, or give its URL")
	}
	dir, err := os.MkdirTemp("", "knvet-helm-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	result, err := j.run(ctx, dir, nil, append(flags, "--", reference))
	switch {
	case err != nil:
		return nil, err
	case result.failed && strings.Contains(result.message, "HTTP response to HTTPS client") && r.onLoopback() && !r.PlainHTTP:
		r.PlainHTTP = true
		return j.pull(ctx, r, named)
	case result.failed && notInIndex.MatchString(result.message):
		return nil, failAt(named, strings.TrimSpace("the repository has no chart "+r.Name+" "+r.Version), "correct the chart's name or version")
	}
	archives, _ := filepath.Glob(filepath.Join(dir, "*.tgz"))
	if result.failed || len(archives) != 1 {
		return nil, unchecked("helm cannot pull its chart from "+r.host(), "check the network, the chart's name and version, and helm's login there")
	}
	return workspace.Disk{}.ReadFile(archives[0])
}

// notInIndex is sure, since the index was read. A registry says the same of a chart that needs a login.
var notInIndex = regexp.MustCompile(`^chart "[^"]*"( version "[^"]*")? not found in \S+ repository`)

// arguments keeps the repository's text inside the values of flags, or after --.
func (r Remote) arguments() (flags []string, reference string, ok bool) {
	flags = []string{"pull"}
	if r.Version != "" && r.Digest == "" {
		flags = append(flags, "--version="+r.Version)
	}
	switch scheme, _, _ := strings.Cut(r.Repository, "://"); scheme {
	case "http", "https":
		return append(flags, "--repo="+r.Repository), r.Name, true
	case "oci":
		if reference = strings.TrimSuffix(strings.TrimSuffix(r.Repository, "/")+"/"+r.Name, "/"); r.Digest != "" {
			reference += "@" + r.Digest
		}
		if r.PlainHTTP {
			flags = append(flags, "--plain-http")
		}
		return flags, reference, true
	default:
		return nil, "", false
	}
}

// host leaves out any password that the URL has.
func (r Remote) host() string {
	if parsed, err := url.Parse(r.Repository); err == nil {
		return parsed.Hostname()
	}
	return "its repository"
}

func (r Remote) onLoopback() bool {
	return r.host() == "localhost" || net.ParseIP(r.host()).IsLoopback()
}

// cache is a directory of archives, each named by its digest, and of references to them.
// It is empty if the user has no cache. A failure only costs another download.
type cache string

func openCache() cache {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return cache(filepath.Join(dir, "knvet", "charts"))
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func referenceName(r Remote) string {
	return digestOf([]byte(strings.Join([]string{r.Repository, r.Name, r.Version, r.Digest}, "\n"))) + ".ref"
}

// get returns nil unless the archive is there and still has its digest.
func (c cache) get(r Remote) []byte {
	digest, err := os.ReadFile(filepath.Join(string(c), referenceName(r)))
	if c == "" || err != nil {
		return nil
	}
	archive, err := workspace.Disk{}.ReadFile(filepath.Join(string(c), string(digest)+".tgz"))
	if err != nil || digestOf(archive) != string(digest) {
		return nil
	}
	return archive
}

// put may race with another run: get takes a half-written file for a miss.
func (c cache) put(r Remote, archive []byte) {
	digest := digestOf(archive)
	if c != "" && os.MkdirAll(string(c), 0o700) == nil && os.WriteFile(filepath.Join(string(c), digest+".tgz"), archive, 0o600) == nil {
		_ = os.WriteFile(filepath.Join(string(c), referenceName(r)), []byte(digest), 0o600)
	}
}
