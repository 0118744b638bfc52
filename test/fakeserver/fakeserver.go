// Package fakeserver is a Helm repository, an OCI registry, a Git server and a web server in one, on loopback.
package fakeserver

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/gitrepo"
)

// The media types of a chart's layer and of a Flux artifact's.
const (
	ChartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	FluxLayer  = "application/vnd.cncf.flux.content.v1.tar+gzip"
)

// Server has its Helm repository at /charts, and its Git repositories at /git/NAME.git.
type Server struct {
	URL, Host string
	Requests  atomic.Int64

	t      testing.TB
	gitDir string

	mutex     sync.Mutex
	files     map[string][]byte
	index     map[string][]IndexEntry
	tags      map[string][]string
	intercept Intercept
}

// IndexEntry is one version of a chart.
type IndexEntry struct {
	Version string   `json:"version"`
	Digest  string   `json:"digest"`
	URLs    []string `json:"urls"`
}

// Intercept may answer a request in the server's place, and reports whether it did.
type Intercept func(http.ResponseWriter, *http.Request) bool

// Isolate gives a test its own cache, and keeps it from the user's logins.
func Isolate(t testing.TB) {
	t.Helper()
	home := t.TempDir()
	for _, variable := range gitrepo.Env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	for _, name := range []string{
		"KNVET_CACHE", "DOCKER_CONFIG", "HELM_REPOSITORY_CONFIG", "HELM_REGISTRY_CONFIG", "GIT_CONFIG_GLOBAL",
	} {
		t.Setenv(name, filepath.Join(home, name))
	}
}

// Start returns a server that holds nothing yet.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{
		t: t, gitDir: t.TempDir(),
		files: map[string][]byte{}, index: map[string][]IndexEntry{}, tags: map[string][]string{},
	}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL, s.Host = server.URL, server.Listener.Addr().String()
	return s
}

// SetIntercept replaces the intercept, which may be nil.
func (s *Server) SetIntercept(intercept Intercept) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.intercept = intercept
}

// Fail answers some requests with a status, and then recovers.
func (s *Server) Fail(requests int64, status int) {
	var failed atomic.Int64
	s.SetIntercept(func(w http.ResponseWriter, _ *http.Request) bool {
		if failed.Add(1) > requests {
			return false
		}
		w.WriteHeader(status)
		return true
	})
}

// RequireLogin refuses each request without the user ci and this password.
func (s *Server) RequireLogin(password string) {
	s.SetIntercept(func(w http.ResponseWriter, r *http.Request) bool {
		if user, given, _ := r.BasicAuth(); user == "ci" && given == password {
			return false
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
		return true
	})
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Requests.Add(1)
	s.mutex.Lock()
	intercept, data := s.intercept, s.files[r.URL.Path]
	s.mutex.Unlock()
	switch {
	case intercept != nil && intercept(w, r):
	case data != nil:
		if strings.Contains(r.URL.Path, "/manifests/") {
			w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
			w.Header().Set("Docker-Content-Digest", Digest(data))
		}
		w.Header().Set("Content-Length", fmt.Sprint(len(data)))
		_, _ = w.Write(data)
	case strings.HasPrefix(r.URL.Path, "/git/"):
		GitHandler("/git", s.gitDir).ServeHTTP(w, r)
	default:
		http.NotFound(w, r)
	}
}

// GitHandler serves the Git repositories in a directory, below a prefix of the URL's path.
func GitHandler(prefix, dir string) http.Handler {
	program, _ := exec.LookPath("git")
	return &cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Root: prefix, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"},
	}
}

// AddFile serves data at a path, and returns its URL.
func (s *Server) AddFile(path string, data []byte) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.files[path] = data
	return s.URL + path
}

func (s *Server) addJSON(path string, value any) []byte {
	data, err := json.Marshal(value)
	require.NoError(s.t, err)
	s.AddFile(path, data)
	return data
}

// AddChart publishes an archive in the Helm repository.
func (s *Server) AddChart(name, version string, archive []byte) {
	file := name + "-" + version + ".tgz"
	s.AddFile("/charts/"+file, archive)
	s.AddToIndex(name, IndexEntry{version, strings.TrimPrefix(Digest(archive), "sha256:"), []string{file}})
}

// AddToIndex lists a version, whether or not it is there.
func (s *Server) AddToIndex(name string, entry IndexEntry) {
	s.index[name] = append(s.index[name], entry)
	type namedEntry struct {
		IndexEntry
		Name string `json:"name"`
	}
	entries := map[string][]namedEntry{}
	for chart, versions := range s.index {
		for _, version := range versions {
			entries[chart] = append(entries[chart], namedEntry{version, chart})
		}
	}
	s.addJSON("/charts/index.yaml", map[string]any{"apiVersion": "v1", "entries": entries})
}

// Push publishes a layer in the registry, and returns the digest of its manifest.
func (s *Server) Push(repository, tag, mediaType string, layer []byte) string {
	at := "/v2/" + repository
	s.AddFile("/v2/", []byte("{}"))
	s.AddFile(at+"/blobs/"+Digest(layer), layer)
	manifest := s.addJSON(at+"/manifests/"+tag, map[string]any{
		"schemaVersion": 2,
		"layers":        []map[string]any{{"mediaType": mediaType, "digest": Digest(layer), "size": len(layer)}},
	})
	s.AddFile(at+"/manifests/"+Digest(manifest), manifest)
	s.tags[repository] = append(s.tags[repository], tag)
	s.addJSON(at+"/tags/list", map[string]any{"tags": s.tags[repository]})
	return Digest(manifest)
}

// Commit adds files to the branch main of a Git repository, and returns its URL.
// A text that starts with "-> " makes a link.
func (s *Server) Commit(repository string, files map[string]string) string {
	dir := filepath.Join(s.gitDir, repository+".git")
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			require.NoError(s.t, os.Symlink(target, path))
		} else {
			require.NoError(s.t, os.WriteFile(path, []byte(text), 0o644))
		}
	}
	gitrepo.Init(s.t, dir)
	s.Git(repository, "config", "uploadpack.allowFilter", "true")
	return s.URL + "/git/" + repository + ".git"
}

// Git runs git in a repository of the server, and returns what it prints.
func (s *Server) Git(repository string, args ...string) string {
	command := exec.Command("git", args...)
	command.Dir, command.Env = filepath.Join(s.gitDir, repository+".git"), append(os.Environ(), gitrepo.Env...)
	output, err := command.CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

// Digest is as a registry writes it.
func Digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// Tarball returns a tar.gz archive. A text that starts with "-> " makes a link.
func Tarball(t testing.TB, files map[string]string) []byte {
	t.Helper()
	var data bytes.Buffer
	compressed := gzip.NewWriter(&data)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if target, isLink := strings.CutPrefix(files[name], "-> "); isLink {
			require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}))
			continue
		}
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))}))
		_, err := archive.Write([]byte(files[name]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, compressed.Close())
	return data.Bytes()
}

// Chart returns the archive of a chart with one template.
func Chart(t testing.TB, name, version, template string) []byte {
	t.Helper()
	return Tarball(t, map[string]string{
		name + "/Chart.yaml":         "apiVersion: v2\nname: " + name + "\nversion: " + version + "\n",
		name + "/templates/all.yaml": template,
	})
}
