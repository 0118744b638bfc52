package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	ossignal "os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/fakeserver"
	"github.com/knvet/knvet/test/gitrepo"
)

// knvet runs the command that TestMain has put on PATH, and returns all that it prints.
func knvet(t *testing.T, status int, line string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "knvet", strings.Fields(line)...)
	output, _ := command.CombinedOutput()
	require.Equal(t, status, command.ProcessState.ExitCode(), "knvet %s\n%s", line, output)
	return string(output)
}

const vetAll = "vet -o short --unknown-kinds ignore ./..."

// faulty is an object that the server refuses for its name.
func faulty(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n  namespace: default\n"
}

// enterFleet makes a checkout of some files, in which SERVER stands for the server's host.
func enterFleet(t *testing.T, s *fakeserver.Server, files map[string]string) {
	t.Helper()
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "SERVER", s.Host)
	}
	gitrepo.Enter(t, files)
	gitrepo.Git(t, "remote", "add", "origin", "https://git.example.com/team/fleet.git")
}

func startServer(t *testing.T) *fakeserver.Server {
	t.Helper()
	fakeserver.Isolate(t)
	return fakeserver.Start(t)
}

func fluxSource(kind, spec string) string {
	return "apiVersion: source.toolkit.fluxcd.io/v1\nkind: " + kind +
		"\nmetadata: {name: source, namespace: default}\nspec:\n  interval: 1h\n  " + spec + "\n---\n"
}

func fluxRelease(spec string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: default}\n" +
		"spec:\n  interval: 1h\n  " + spec + "\n"
}

func fluxKustomization(kind, path string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: web, namespace: default}\n" +
		"spec:\n  interval: 1h\n  prune: true\n  sourceRef: {kind: " + kind + ", name: source}\n  path: " + path + "\n"
}

func application(source string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web, namespace: argocd}\nspec:\n" +
		"  project: default\n  destination: {name: in-cluster, namespace: default}\n  " + source + "\n"
}

func rootSync(source string) string {
	return "apiVersion: configsync.gke.io/v1beta1\nkind: RootSync\n" +
		"metadata: {name: root-sync, namespace: config-management-system}\nspec:\n  sourceFormat: unstructured\n  " +
		source + "\n"
}

// serveFaults publishes the object Pulled in each form.
func serveFaults(t *testing.T) *fakeserver.Server {
	t.Helper()
	s := startServer(t)
	chart := fakeserver.Chart(t, "web", "1.0.0", faulty(`{{ .Values.name | default "Pulled" }}`))
	s.AddChart("web", "1.0.0", chart)
	s.Push("charts/web", "1.0.0", fakeserver.ChartLayer, chart)
	files := map[string]string{
		"plain/a.yaml": faulty("Pulled"), "values.yaml": "name: Pulled-values\n",
		"base/a.yaml": faulty("Pulled"), "base/kustomization.yaml": "resources: [a.yaml]\n",
		"chain/kustomization.yaml":            "resources: [" + s.AddFile("/a.yaml", []byte(faulty("Pulled"))) + "]\n",
		"charted/kustomization.yaml":          "helmCharts: [{name: web}]\n",
		"charted/charts/web/Chart.yaml":       "apiVersion: v2\nname: web\nversion: 1.0.0\n",
		"charted/charts/web/templates/a.yaml": faulty("Pulled"),
	}
	s.Push("apps", "latest", fakeserver.FluxLayer, fakeserver.Tarball(t, files))
	s.Commit("other", files)
	s.Git("other", "tag", "v1.0.0")
	return s
}

const (
	otherRepository = "http://SERVER/git/other.git"
	helmRepository  = "http://SERVER/charts"
	chartOfTemplate = "chart: {spec: {chart: web, version: 1.0.0, sourceRef: {kind: HelmRepository, name: source}}}"
)

func TestPullServesEveryKindOfSync(t *testing.T) {
	for name, file := range map[string][2]string{
		"HelmRelease": {"sync.yaml", fluxSource("HelmRepository", "url: "+helmRepository) + fluxRelease(chartOfTemplate)},
		"HelmRelease of a registry": {"sync.yaml",
			fluxSource("OCIRepository", "url: oci://SERVER/charts/web\n  ref: {semver: 1.x}") +
				fluxRelease("chartRef: {kind: OCIRepository, name: source}")},
		"HelmRelease of Git": {"sync.yaml",
			fluxSource("GitRepository", "url: "+otherRepository+"\n  ref: {tag: v1.0.0}") +
				fluxRelease("chart: {spec: {chart: charted/charts/web, sourceRef: {kind: GitRepository, name: source}}}")},
		"Kustomization": {"sync.yaml",
			fluxSource("GitRepository", "url: "+otherRepository+"\n  ref: {branch: main}") +
				fluxKustomization("GitRepository", "./chain")},
		"Kustomization of an artifact": {"sync.yaml",
			fluxSource("OCIRepository", "url: oci://SERVER/apps") + fluxKustomization("OCIRepository", "./plain")},
		"Application": {"sync.yaml",
			application("source: {repoURL: '" + otherRepository + "', targetRevision: 1.*, path: base}")},
		"Application of a registry": {"sync.yaml",
			application("source: {repoURL: 'oci://SERVER/charts/web', targetRevision: 1.0.0, path: .}")},
		"Application with values elsewhere": {"sync.yaml", application(
			"sources: [{repoURL: '" + otherRepository + "', ref: values}, {repoURL: '" + helmRepository +
				"', chart: web, targetRevision: 1.0.0, helm: {valueFiles: [$values/values.yaml]}}]")},
		"RootSync": {"sync.yaml",
			rootSync("git: {repo: '" + otherRepository + "', branch: main, dir: plain, auth: none}")},
		"RootSync of an image": {"sync.yaml",
			rootSync("sourceType: oci\n  oci: {image: 'SERVER/apps:latest', dir: plain, auth: none}")},
		"RootSync of a chart": {"sync.yaml",
			rootSync("sourceType: helm\n  helm: {repo: 'oci://SERVER/charts', chart: web, auth: none}")},
		"base":              {"app/kustomization.yaml", "resources: ['" + otherRepository + "//chain?ref=v1.0.0']"},
		"base with a chart": {"app/kustomization.yaml", "resources: ['" + otherRepository + "//charted']"},
		"base or file":      {"app/kustomization.yaml", "resources: ['http://SERVER/git/other/base']"},
		"helmCharts":        {"app/kustomization.yaml", "helmCharts: [{name: web, repo: '" + helmRepository + "'}]"},
		"dependency": {"app/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n" +
			"dependencies: [{name: web, version: 1.x, repository: '" + helmRepository + "'}]"},
	} {
		t.Run(name, func(t *testing.T) {
			s := serveFaults(t)
			enterFleet(t, s, map[string]string{file[0]: file[1]})
			assert.Contains(t, knvet(t, 0, vetAll), "unchecked-sync")
			assert.Zero(t, s.Requests.Load())

			pulled := knvet(t, 0, "pull")
			assert.Contains(t, pulled, "next: knvet vet ./...")
			assert.NotRegexp(t, `unchecked: \d+ sync`, pulled)
			requests := s.Requests.Load()
			checked := knvet(t, 1, vetAll)
			assert.Regexp(t, `error .*"Pulled(-values)?" is not a`, checked)
			assert.NotContains(t, checked, "unchecked-sync")
			assert.NotContains(t, checked, "KNVET_CACHE")
			assert.Equal(t, requests, s.Requests.Load())

			t.Setenv("KNVET_CACHE", t.TempDir())
			assert.Equal(t, checked, knvet(t, 1, vetAll+" --enable-remote"))
			status, err := exec.Command("git", "status", "--porcelain").Output()
			require.NoError(t, err)
			assert.Empty(t, status)
		})
	}
}

func TestWhatTheServerLacksIsAnErrorAtItsLine(t *testing.T) {
	for want, file := range map[string][2]string{
		`sync.yaml:7:\d+: error .* has no branch, tag or commit refs/tags/v2`: {"sync.yaml",
			fluxSource("GitRepository", "url: "+otherRepository+"\n  ref: {tag: v2}") +
				fluxKustomization("GitRepository", "./plain")},
		`sync.yaml:9:\d+: error .* has no branch, tag or commit v2`: {"sync.yaml",
			application("source:\n    repoURL: " + otherRepository + "\n    targetRevision: v2\n    path: base")},
		`sync.yaml:10:\d+: error .* has no version 2.0.0`: {"sync.yaml",
			application("source:\n    repoURL: " + helmRepository + "\n    chart: web\n    targetRevision: 2.0.0")},
		`sync.yaml:7:\d+: error .* has no tag or digest 2.0.0`: {"sync.yaml",
			fluxSource("OCIRepository", "url: oci://SERVER/charts/web\n  ref: {tag: 2.0.0}") +
				fluxRelease("chartRef: {kind: OCIRepository, name: source}")},
		`kustomization.yaml:2:\d+: error .* has no file`: {"app/kustomization.yaml", "resources:\n- http://SERVER/b.yaml"},
	} {
		s := serveFaults(t)
		enterFleet(t, s, map[string]string{file[0]: file[1]})
		assert.Contains(t, knvet(t, 2, "pull"), "knvet vet shows the line")
		assert.Regexp(t, want, knvet(t, 1, vetAll))
	}
}

func TestAPulledRepositoryIsUntrusted(t *testing.T) {
	s := startServer(t)
	outside := filepath.Join(t.TempDir(), "private.yaml")
	require.NoError(t, os.WriteFile(outside, []byte(faulty("Hush")), 0o644))
	s.Commit("other", map[string]string{
		"path/kustomization.yaml": "resources: [" + outside + "]", "link/kustomization.yaml": "resources: [a.yaml]",
		"link/a.yaml": "-> " + outside, "up/kustomization.yaml": "resources: [../..]",
		"self/kustomization.yaml": "resources: ['" + s.URL + "/git/other.git//self']",
	})
	for _, dir := range []string{"path", "link", "up", "self", "absent"} {
		enterFleet(t, s, map[string]string{
			"app/kustomization.yaml": "resources: ['" + otherRepository + "//" + dir + "']",
			"sync.yaml":              application("source: {repoURL: '" + otherRepository + "', path: " + dir + "}"),
		})
		output := knvet(t, 1, vetAll+" --enable-remote")
		assert.NotContains(t, output, "Hush")
		assert.NotContains(t, output, "unchecked-sync")
	}
	enterFleet(t, s, map[string]string{"app/kustomization.yaml": "resources: ['file://" + filepath.Dir(outside) + "']"})
	assert.Contains(t, knvet(t, 2, "pull"), "not a local path")
}

func TestAnOutageIsNotBlamedOnTheRepository(t *testing.T) {
	s := serveFaults(t)
	enterFleet(t, s, map[string]string{
		"app/kustomization.yaml": "resources: ['" + otherRepository + "//base']",
		"sync.yaml":              fluxSource("HelmRepository", "url: "+helmRepository) + fluxRelease(chartOfTemplate),
	})
	s.RequireLogin("hunter2")
	pulled := knvet(t, 2, "pull")
	assert.Contains(t, pulled, "could not fetch chart "+s.URL+"/charts/web 1.0.0")
	assert.Contains(t, pulled, "2 of 2 could not be fetched")
	assert.Contains(t, pulled, "still unchecked: 1 sync")
	assert.Contains(t, knvet(t, 0, vetAll+" --enable-remote"), "wants a login")
}

func TestABranchStandsAsLastPulled(t *testing.T) {
	s := serveFaults(t)
	enterFleet(t, s, map[string]string{"app/kustomization.yaml": "resources: ['" + otherRepository + "//base']"})
	knvet(t, 0, "pull")
	s.Commit("other", map[string]string{"base/a.yaml": faulty("sound")})
	assert.Contains(t, knvet(t, 1, vetAll), s.URL+"/git/other.git/base/a.yaml:4:3: error")
	assert.Contains(t, knvet(t, 0, "pull"), "1 pulled, 0 already in the cache")
	knvet(t, 0, vetAll)
}

// serveTwoVersions publishes a chart whose upgrade the server refuses. at returns the files that install a version.
func serveTwoVersions(t *testing.T, s *fakeserver.Server) (at func(version string) map[string]string) {
	t.Helper()
	for _, version := range []string{"1.0.0", "2.0.0"} {
		template := faulty("web") + "immutable: true\ndata: {version: v" + version + "}\n"
		s.AddChart("web", version, fakeserver.Chart(t, "web", version, template))
	}
	return func(version string) map[string]string {
		source := fmt.Sprintf("source: {repoURL: '%s/charts', chart: web, targetRevision: %s}", s.URL, version)
		return map[string]string{"sync.yaml": application(source)}
	}
}

func TestPullServesBothSidesOfAChange(t *testing.T) {
	s := startServer(t)
	at := serveTwoVersions(t, s)
	enterFleet(t, s, at("1.0.0"))
	gitrepo.Write(t, at("2.0.0"))
	assert.Contains(t, knvet(t, 0, "pull --base main"), "next: knvet vet --base main ./...")
	assert.Contains(t, knvet(t, 1, vetAll+" --base main"), "data.version would change")

	// The change that corrects a version must be able to pass.
	enterFleet(t, s, at("3.0.0"))
	gitrepo.Write(t, at("2.0.0"))
	assert.Contains(t, knvet(t, 0, "pull --base main"), "note: in the base")
}

func TestAPartialCloneFetchesOnlyIfAsked(t *testing.T) {
	s := startServer(t)
	url := s.Commit("fleet", map[string]string{"shop/a.yaml": faulty("old")})
	s.Commit("fleet", map[string]string{"shop/a.yaml": faulty("new")})
	t.Chdir(t.TempDir())
	gitrepo.Git(t, "clone", "--quiet", "--filter=blob:none", url, ".")
	requests := s.Requests.Load()
	assert.Contains(t, knvet(t, 2, "vet --base HEAD~ shop"), "this partial clone lacks files of the base")
	assert.Equal(t, requests, s.Requests.Load())
	knvet(t, 0, "pull --base HEAD~ shop")
	knvet(t, 0, "vet --base HEAD~ shop")
}

func TestASignalLeavesNoChildAndNoDirectory(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if ossignal.Ignored(signal) {
			t.Logf("%s is not tried: the test was started with it ignored", signal)
			continue
		}
		s := startServer(t)
		asked, hungUp := make(chan bool), make(chan bool)
		s.SetIntercept(func(_ http.ResponseWriter, r *http.Request) bool {
			close(asked)
			<-r.Context().Done()
			close(hungUp)
			return true
		})
		enterFleet(t, s, map[string]string{"kustomization.yaml": "resources: ['" + otherRepository + "']"})
		temporary := t.TempDir()
		var output bytes.Buffer
		command := exec.CommandContext(t.Context(), "knvet", "pull", "--build-timeout", "1h")
		command.Env, command.Stderr = append(os.Environ(), "TMPDIR="+temporary), &output
		require.NoError(t, command.Start())
		ended := make(chan error)
		go func() { ended <- command.Wait() }()
		select {
		case <-asked:
		case err := <-ended:
			t.Fatalf("the server was not asked: %v: %s", err, &output)
		}
		require.NoError(t, command.Process.Signal(signal))
		require.EqualError(t, <-ended, "exit status 2")
		// The connection ends only with git's helper.
		<-hungUp
		for _, dir := range []string{temporary, filepath.Join(os.Getenv("KNVET_CACHE"), "pulled", "pulled-content")} {
			left, err := os.ReadDir(dir)
			require.NoError(t, err)
			assert.Empty(t, left, signal)
		}
	}
}
