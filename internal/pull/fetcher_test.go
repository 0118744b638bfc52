package pull

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/test/fakeserver"
)

// pullOne is a run that needs one thing.
func pullOne(t *testing.T, ref remote.Ref) Outcome {
	t.Helper()
	fetcher, err := New(Options{Timeout: time.Minute})
	require.NoError(t, err)
	fetcher.Start(t.Context(), ref)
	return fetcher.Wait()[0]
}

// pulledFile pulls a directory, and returns a file of it.
func pulledFile(t *testing.T, ref remote.Ref, name string) string {
	t.Helper()
	require.NoError(t, pullOne(t, ref).Err)
	top, err := remote.Open().Find(ref)
	require.NoError(t, err)
	data, err := os.ReadFile(filepath.Join(top, name))
	require.NoError(t, err)
	return string(data)
}

// assertNotBlamed checks that a Ref fails, and that a later run is told only that it is missing.
func assertNotBlamed(t *testing.T, ref remote.Ref, cause string) {
	t.Helper()
	require.ErrorContains(t, pullOne(t, ref).Err, cause)
	_, err := remote.Open().Find(ref)
	assert.IsType(t, &remote.MissingError{}, err)
}

// assertAbsent checks that the server's word reaches a later run, and returns its help.
func assertAbsent(t *testing.T, ref remote.Ref, problem string) string {
	t.Helper()
	require.ErrorContains(t, pullOne(t, ref).Err, problem)
	_, err := remote.Open().Find(ref)
	notFound, isAnswer := errors.AsType[*remote.NotFoundError](err)
	require.True(t, isAnswer, err)
	return notFound.Help
}

// serveAll returns a server, and a Ref for each way to fetch from it.
func serveAll(t *testing.T) (*fakeserver.Server, map[string]remote.Ref) {
	t.Helper()
	fakeserver.Isolate(t)
	s := fakeserver.Start(t)
	chart, files := fakeserver.Chart(t, "web", "1.0.0", ""), map[string]string{"a.yaml": "a"}
	s.AddChart("web", "1.0.0", chart)
	s.Push("charts/web", "1.0.0", fakeserver.ChartLayer, chart)
	s.Push("apps", "latest", fakeserver.FluxLayer, fakeserver.Tarball(t, files))
	return s, map[string]remote.Ref{
		"repository": {Kind: remote.Chart, URL: s.URL + "/charts", Name: "web", Version: "1.x"},
		"registry":   {Kind: remote.Chart, URL: "oci://" + s.Host + "/charts", Name: "web", Version: "1.x"},
		"artifact":   {Kind: remote.Artifact, URL: "oci://" + s.Host + "/apps", PlainHTTP: true},
		"git":        {Kind: remote.Git, URL: s.Commit("base", files)},
		"file":       {Kind: remote.File, URL: s.AddFile("/a.yaml", []byte("a"))},
	}
}

func TestAShortOutageIsRetried(t *testing.T) {
	s, refs := serveAll(t)
	for name, ref := range refs {
		s.Fail(2, http.StatusServiceUnavailable)
		assert.NoError(t, pullOne(t, ref).Err, name)
	}
}

func TestALongOutageIsNoFaultAndLosesNothing(t *testing.T) {
	s, refs := serveAll(t)
	pullAll := func() []Outcome {
		fetcher, err := New(Options{Timeout: time.Minute})
		require.NoError(t, err)
		for _, ref := range refs {
			fetcher.Start(t.Context(), ref)
		}
		return fetcher.Wait()
	}
	for _, wasPulled := range []bool{false, true} {
		s.Fail(1000, http.StatusBadGateway)
		for _, outcome := range pullAll() {
			require.ErrorContains(t, outcome.Err, "502", outcome.Ref)
			if _, err := remote.Open().Find(outcome.Ref); wasPulled {
				assert.NoError(t, err)
			} else {
				assert.IsType(t, &remote.MissingError{}, err)
			}
		}
		s.SetIntercept(nil)
		pullAll()
	}
}

func TestADownloadThatBreaksOffIsRetried(t *testing.T) {
	s, refs := serveAll(t)
	var broken atomic.Bool
	s.SetIntercept(func(w http.ResponseWriter, _ *http.Request) bool {
		if broken.Swap(true) {
			return false
		}
		w.Header().Set("Content-Length", "100")
		_, _ = w.Write([]byte("half"))
		return true
	})
	require.NoError(t, pullOne(t, refs["file"]).Err)
	data, err := remote.Open().Read(refs["file"])
	require.NoError(t, err)
	assert.Equal(t, "a", string(data))
}

func TestASilentServerMeetsTheDeadline(t *testing.T) {
	s, refs := serveAll(t)
	s.SetIntercept(func(_ http.ResponseWriter, r *http.Request) bool {
		<-r.Context().Done()
		return true
	})
	fetcher, err := New(Options{Timeout: 500 * time.Millisecond})
	require.NoError(t, err)
	for _, ref := range refs {
		fetcher.Start(t.Context(), ref)
	}
	for _, outcome := range fetcher.Wait() {
		assert.ErrorContains(t, outcome.Err, "within the --build-timeout of 500ms", outcome.Ref)
	}
	left, err := os.ReadDir(filepath.Join(fetcher.cache.Dir, remote.ContentDir))
	require.NoError(t, err)
	assert.Empty(t, left)
}

func writeConfig(t *testing.T, path, layout string, args ...any) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, layout, args...), 0o600))
}

const (
	helmLogin   = `repositories: [{url: "%s/charts/", username: ci, password: hunter2}]`
	dockerLogin = `{"auths": {%q: {"auth": %q}}}`
)

var encodedLogin = base64.StdEncoding.EncodeToString([]byte("ci:hunter2"))

func TestTheUsersLoginsAreUsed(t *testing.T) {
	s, refs := serveAll(t)
	s.RequireLogin("hunter2")
	for _, name := range []string{"repository", "registry", "artifact", "file"} {
		assertNotBlamed(t, refs[name], "wants a login")
	}
	assertNotBlamed(t, refs["git"], "could not read Username")

	writeConfig(t, os.Getenv("HELM_REPOSITORY_CONFIG"), helmLogin, s.URL)
	assert.NoError(t, pullOne(t, refs["repository"]).Err)
	writeConfig(t, os.Getenv("HELM_REGISTRY_CONFIG"), dockerLogin, s.Host, encodedLogin)
	assert.NoError(t, pullOne(t, refs["registry"]).Err)
	require.NoError(t, os.Remove(os.Getenv("HELM_REGISTRY_CONFIG")))
	writeConfig(t, filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), dockerLogin, s.Host, encodedLogin)
	assert.NoError(t, pullOne(t, refs["artifact"]).Err)
	stored := filepath.Join(t.TempDir(), "credentials")
	writeConfig(t, stored, "http://ci:hunter2@%s\n", s.Host)
	writeConfig(t, os.Getenv("GIT_CONFIG_GLOBAL"), "[credential]\nhelper = store --file %s\n", stored)
	assert.NoError(t, pullOne(t, refs["git"]).Err)
}

func TestALoginGoesOnlyToItsOwnHost(t *testing.T) {
	s, refs := serveAll(t)
	other, chart := fakeserver.Start(t), fakeserver.Chart(t, "far", "1.0.0", "")
	far := other.AddFile("/far.tgz", chart)
	other.SetIntercept(func(_ http.ResponseWriter, r *http.Request) bool {
		assert.Empty(t, r.Header.Get("Authorization"))
		return false
	})
	writeConfig(t, os.Getenv("HELM_REPOSITORY_CONFIG"), helmLogin, s.URL)
	s.AddToIndex("far", fakeserver.IndexEntry{Version: "1.0.0", URLs: []string{far}})
	s.AddToIndex("moved", fakeserver.IndexEntry{Version: "1.0.0", URLs: []string{"moved.tgz"}})
	s.SetIntercept(func(w http.ResponseWriter, r *http.Request) bool {
		assert.NotEmpty(t, r.Header.Get("Authorization"))
		isMoved := strings.HasSuffix(r.URL.Path, "moved.tgz")
		if isMoved {
			http.Redirect(w, r, far, http.StatusFound)
		}
		return isMoved
	})
	for _, name := range []string{"far", "moved"} {
		ref := refs["repository"]
		ref.Name = name
		require.NoError(t, pullOne(t, ref).Err)
	}
	assert.EqualValues(t, 2, other.Requests.Load())
	assert.Nil(t, newLogins().forRegistry("registry.example.com", true).Credential, "a login needs TLS")
}

func TestAPasswordInAURLIsNeitherShownNorStored(t *testing.T) {
	s, refs := serveAll(t)
	for _, password := range []string{"hunter2", "other"} {
		s.RequireLogin(password)
		for _, name := range []string{"repository", "git", "file"} {
			ref := refs[name]
			ref.URL = strings.Replace(ref.URL, "://", "://ci:hunter2@", 1)
			outcome := pullOne(t, ref)
			assert.Equal(t, password == "hunter2", outcome.Err == nil, "%s: %v", name, outcome.Err)
			assert.NotContains(t, fmt.Sprint(outcome.Ref, outcome.Err), "hunter2")
		}
	}
	require.NoError(t, filepath.WalkDir(os.Getenv("KNVET_CACHE"), func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		assert.NotContains(t, path+string(data), "hunter2")
		return err
	}))
}

func TestVersionsOfAChart(t *testing.T) {
	s, refs := serveAll(t)
	for _, version := range []string{"1.10.0", "1.9.0+build", "2.0.0-rc.1"} {
		chart := fakeserver.Chart(t, "web", version, "")
		s.AddChart("web", version, chart)
		s.Push("charts/web", strings.ReplaceAll(version, "+", "_"), fakeserver.ChartLayer, chart)
	}
	for _, ref := range []remote.Ref{refs["repository"], refs["registry"]} {
		for asked, want := range map[string]string{
			"": "1.10.0", "1.0.0": "1.0.0", "<1.10": "1.9.0+build", "1.9.0+build": "1.9.0+build", ">=2.0.0-0": "2.0.0-rc.1",
		} {
			ref.Version = asked
			outcome := pullOne(t, ref)
			require.NoError(t, outcome.Err, ref)
			assert.Equal(t, want, outcome.Resolved, ref)
		}
		ref.Version = "1.0.1"
		assert.Contains(t, assertAbsent(t, ref, "web has no version 1.0.1"), "the newest is 1.10.0")
	}
	misspelt := remote.Ref{Kind: remote.Chart, URL: s.URL + "/charts", Name: "webb"}
	assert.Equal(t, "did you mean web?", assertAbsent(t, misspelt, "has no chart webb"))
	assertAbsent(t, remote.Ref{Kind: remote.Artifact, URL: refs["artifact"].URL, Revision: "v9"}, "no tag or digest v9")
	assertAbsent(t, remote.Ref{Kind: remote.File, URL: s.URL + "/b.yaml"}, "the server has no file")
	// A private repository answers in the same way.
	assertNotBlamed(t, remote.Ref{Kind: remote.Chart, URL: s.URL + "/private", Name: "web"}, "404")
	assertNotBlamed(t, remote.Ref{Kind: remote.Chart, URL: "oci://" + s.Host + "/private", Version: "1.0.0"}, "404")
}

func TestOnlyWhatCanMoveIsAskedForAgain(t *testing.T) {
	s, refs := serveAll(t)
	exact := refs["registry"]
	exact.Version = "1.0.0"
	assert.True(t, pullOne(t, exact).Changed)
	assert.True(t, pullOne(t, refs["registry"]).Changed)
	assert.False(t, pullOne(t, refs["registry"]).Changed)
	s.Push("charts/web", "1.1.0", fakeserver.ChartLayer, fakeserver.Chart(t, "web", "1.1.0", ""))
	assert.Equal(t, "1.1.0", pullOne(t, refs["registry"]).Resolved)

	before := s.Requests.Load()
	assert.False(t, pullOne(t, exact).Changed)
	assert.Equal(t, before, s.Requests.Load())

	path, err := remote.Open().Find(exact)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte("damaged"), 0o600))
	_, err = remote.Open().Read(exact)
	assert.IsType(t, &remote.MissingError{}, err)
	assert.True(t, pullOne(t, exact).Changed)
}

func TestBadDownloadsAreRefused(t *testing.T) {
	s, refs := serveAll(t)
	chart := fakeserver.Chart(t, "web", "1.0.0", "")
	swapped := append([]byte{0}, chart[1:]...)
	s.AddFile("/charts/web-1.0.0.tgz", swapped)
	s.AddFile("/v2/charts/web/blobs/"+fakeserver.Digest(chart), swapped)
	assertNotBlamed(t, refs["repository"], "digest")
	assertNotBlamed(t, refs["registry"], "digest")

	for name, archive := range map[string][]byte{
		"page": []byte("<html>"), "cut": chart[:len(chart)/2],
		"escape": fakeserver.Tarball(t, map[string]string{"web/../../a": "a"}),
	} {
		s.AddChart(name, "1.0.0", archive)
		assertNotBlamed(t, remote.Ref{Kind: remote.Chart, URL: s.URL + "/charts", Name: name}, "is no chart")
		s.Push(name, "latest", fakeserver.FluxLayer, archive)
		assertNotBlamed(t, remote.Ref{Kind: remote.Artifact, URL: "oci://" + s.Host + "/" + name}, "")
	}
	s.AddToIndex("local", fakeserver.IndexEntry{Version: "1.0.0", URLs: []string{"file://" + t.TempDir()}})
	assertNotBlamed(t, remote.Ref{Kind: remote.Chart, URL: s.URL + "/charts", Name: "local"}, "https://")
	s.AddFile("/portal/index.yaml", []byte("title: Sign in"))
	assertNotBlamed(t, remote.Ref{Kind: remote.Chart, URL: s.URL + "/portal", Name: "web"}, "is not the index")
	s.SetIntercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Content-Length", fmt.Sprint(maxDownload+1))
		return true
	})
	assertNotBlamed(t, refs["file"], "larger than the limit")
}

func TestPruneKeepsWhatIsInUse(t *testing.T) {
	_, refs := serveAll(t)
	fetcher, err := New(Options{Timeout: time.Minute})
	require.NoError(t, err)
	pullOne(t, refs["file"])
	pullOne(t, refs["artifact"])
	long := time.Now().Add(-2 * keepFor)
	all, err := filepath.Glob(filepath.Join(fetcher.cache.Dir, "*", "*"))
	require.NoError(t, err)
	for _, path := range all {
		require.NoError(t, os.Chtimes(path, long, long))
	}
	unused, err := remote.Open().Find(refs["file"])
	require.NoError(t, err)
	pullOne(t, refs["artifact"])
	fetcher.Prune()
	assert.NoFileExists(t, unused)
	_, err = remote.Open().Find(refs["artifact"])
	assert.NoError(t, err)
}
