package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
)

// call is what the stand-in for helm was given. The real one is run by the conformance tests.
type call struct {
	Args   []string
	Stdin  string
	Staged []string
}

// Under the name helm, the test binary records its call, and answers from the files stdout and stderr.
func TestMain(m *testing.M) {
	dir := os.Getenv("KNVET_TEST_HELM")
	if dir == "" || filepath.Base(os.Args[0]) != "helm" {
		os.Exit(m.Run())
	}
	stdin, _ := io.ReadAll(os.Stdin)
	c := call{Args: os.Args[1:], Stdin: string(stdin)}
	_ = filepath.WalkDir(stagedName, func(name string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			c.Staged = append(c.Staged, strings.TrimPrefix(filepath.ToSlash(name), stagedName+"/"))
		}
		return nil
	})
	record, _ := json.Marshal(c)
	_ = os.WriteFile(filepath.Join(dir, "call"), record, 0o600)
	stdout, _ := os.ReadFile(filepath.Join(dir, "stdout"))
	stderr, _ := os.ReadFile(filepath.Join(dir, "stderr"))
	_, _ = os.Stdout.Write(stdout)
	_, _ = os.Stderr.Write(stderr)
	os.Exit(min(len(stderr), 1))
}

const metadata = "-- web/Chart.yaml --\n{apiVersion: v2, name: web, version: 1.0.0}\n"

// enter writes an archive's files to a new working directory, and puts the stand-in on PATH.
func enter(t *testing.T, archive string) render.Env {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	dir, bin := t.TempDir(), t.TempDir()
	require.NoError(t, txtar.Write(txtar.Parse([]byte(archive)), dir))
	require.NoError(t, os.Symlink(self, filepath.Join(bin, "helm")))
	t.Chdir(dir)
	t.Setenv("PATH", bin)
	t.Setenv("KNVET_TEST_HELM", dir)
	return render.Env{Files: workspace.Disk{}, Root: dir, Allow: render.Permissions{Helm: true}}
}

func rendered(t *testing.T, r Release, env render.Env) *render.Output {
	t.Helper()
	r.Dir = "web"
	output, err := r.Render(t.Context(), env)
	require.NoError(t, err)
	return output
}

func lastCall(t *testing.T) (c call) {
	t.Helper()
	record, err := os.ReadFile("call")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(record, &c))
	return c
}

func where(site manifest.Site) string { return fmt.Sprintf("%s:%d", site.Doc.File.Path, site.At.Line) }

func failureOf(t *testing.T, output *render.Output) string {
	t.Helper()
	require.NotNil(t, output.Failure)
	return where(manifest.Site{Doc: output.Failure.Doc, At: output.Failure.At}) + ": " + output.Failure.Message
}

func declaration(text string) *manifest.Object {
	return (&manifest.File{Path: "release.yaml", Data: []byte("apiVersion: v1\nkind: Release\n" + text)}).Objects(manifest.ParseOptions{})[0]
}

func TestValuesAreLayered(t *testing.T) {
	env := enter(t, metadata+"-- a.yaml --\n{image: {name: a, tag: a}, hosts: [a, b]}\n---\ndebug: yes\n")
	object := declaration("values: {image: {tag: b}, hosts: [c], old: null}\nport: '80'\n")
	rendered(t, Release{Values: []Values{
		{File: "a.yaml"}, {File: "absent.yaml", Optional: true}, {Field: Field{object, diag.At("values")}},
		{Field: Field{object, diag.At("port")}, Target: `ports[1].a\.b`},
	}}, env)
	assert.JSONEq(t, `{"image": {"name": "a", "tag": "b"}, "hosts": ["c"], "debug": true, "old": null, "ports": [null, {"a.b": 80}]}`, lastCall(t).Stdin)
}

func TestNoTextBecomesAFlag(t *testing.T) {
	env := enter(t, metadata)
	const flag = "--post-renderer=sh"
	rendered(t, Release{KubeVersion: flag, APIVersions: []string{flag, "a/v1"}, Parameters: []Parameter{{Name: flag, Value: "a,b"}}}, env)
	assert.Equal(t, []string{
		"template", "--values=-", "--namespace=default", "--kube-version=" + flag, "--api-versions=a/v1", "--skip-tests", "--include-crds",
		"--set=" + flag + `=a\,b`, "--", "release-name", "./chart",
	}, lastCall(t).Args)

	assert.Contains(t, failureOf(t, rendered(t, Release{Name: flag}, env)), "refuses the release name")
	assert.Contains(t, failureOf(t, rendered(t, Release{Namespace: flag}, env)), "not the name of a namespace")

	flags, reference, _ := Remote{Repository: "https://charts.example.com", Name: flag, Version: flag}.arguments()
	assert.Equal(t, []string{"pull", "--version=" + flag, "--repo=https://charts.example.com", flag}, append(flags, reference))
	_, _, ok := Remote{Repository: flag}.arguments()
	assert.False(t, ok)
}

func TestTheClusterIsDescribed(t *testing.T) {
	env := enter(t, metadata)
	env.Cluster = func() render.Cluster { return render.Cluster{Version: new(release.Minor(24).Version())} }
	rendered(t, Release{}, env)
	args := lastCall(t).Args
	assert.Contains(t, args, "--kube-version=v1.24.0")
	assert.Contains(t, strings.Join(args, " "), ",policy/v1beta1/PodSecurityPolicy,")
}

func TestStagingBuildsDependenciesAndLeavesOutWhatWouldFetch(t *testing.T) {
	env := enter(t, `
-- web/Chart.yaml --
name: web
dependencies:
- {name: common, repository: "file://../common"}
- {name: cache, repository: "https://charts.example.com", condition: cache.enabled}
-- web/values.yaml --
cache: {enabled: false}
-- web/.helmignore --
*.md
-- web/README.md --
-- web/values.schema.json --
{"properties": {"a": {"$ref": "https://example.com/a.json"}}}
-- common/Chart.yaml --
name: common
-- common/values.schema.json --
{"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/definitions/a"}
-- on.yaml --
cache: {enabled: true}
`)
	rendered(t, Release{}, env)
	assert.Equal(t, []string{"Chart.yaml", "charts/0/Chart.yaml", "charts/0/values.schema.json", "charts/1/Chart.yaml", "values.yaml"}, lastCall(t).Staged)

	_, err := Release{Dir: "web", Values: []Values{{File: "on.yaml"}}}.Render(t.Context(), env)
	assert.EqualError(t, err, "web/Chart.yaml takes a chart from a registry; allow that with --enable-remote")
}

func TestAChartStaysInTheRepository(t *testing.T) {
	env := enter(t, metadata)
	require.NoError(t, os.Symlink(t.TempDir(), "web/files"))
	assert.Equal(t, "web/files:0: web/files leads out of the repository", failureOf(t, rendered(t, Release{}, env)))

	env = enter(t, "-- web/Chart.yaml --\nname: web\ndependencies:\n- {name: self, repository: 'file://.'}\n")
	assert.Equal(t, "web/Chart.yaml:3: the chart depends on itself", failureOf(t, rendered(t, Release{}, env)))
}

func TestAnArchiveStaysInItsDirectory(t *testing.T) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	require.NoError(t, entries.WriteHeader(&tar.Header{Name: "web/../../escaped", Typeflag: tar.TypeReg}))
	require.NoError(t, entries.Close())
	require.NoError(t, zipped.Close())
	env := enter(t, metadata+"-- web/charts/a.tgz --\n")
	require.NoError(t, os.WriteFile("web/charts/a.tgz", archive.Bytes(), 0o600))
	assert.Contains(t, failureOf(t, rendered(t, Release{}, env)), "archive cannot be read")
}

func TestFieldsAreTraced(t *testing.T) {
	env := enter(t, metadata+`
-- web/values.yaml --
replicas: 1
policy: Always
resources:
  limits: {cpu: 1}
-- prod.yaml --
other: 3
replicas: 3
tag: v 2
-- web/templates/pod.yaml --
kind: Service
spec:
  type: {{ .Values.policy }}
---
kind: Pod
spec:
  count: {{ .Values.replicas }}
  containers:
  {{- if .Values.proxy }}
  - name: proxy
    policy: Never
  {{- end }}
  - name: web
    policy: Always
    image: "web:{{ .Values.tag }}"
    resources:
      {{- toYaml .Values.resources | nindent 6 }}
-- stdout --
---
# Source: web/templates/pod.yaml
apiVersion: v1
kind: Pod
spec:
  count: 3
  containers:
  - name: web
    policy: Always
    image: "web:v 2"
    resources:
      limits: {cpu: 1}
`)
	pod := rendered(t, Release{Values: []Values{{File: "prod.yaml"}}}, env).Documents[0].Parse(manifest.ParseOptions{}).Objects[0]
	container := diag.At("spec", "containers").Index(0)
	for want, path := range map[string]diag.Path{
		"prod.yaml:2":               diag.At("spec", "count"),
		"prod.yaml:3":               container.Key("image"),
		"web/values.yaml:4":         container.Key("resources", "limits", "cpu"),
		"web/templates/pod.yaml:14": container.Key("policy"),
		"web/templates/pod.yaml:13": container.Key("absent"),
	} {
		assert.Equal(t, want, where(pod.Site(path)), path)
	}
	assert.Equal(t, "web/templates/pod.yaml:7", where(*pod.Site(diag.At("spec", "count")).Key))
}

func TestFailuresArePlaced(t *testing.T) {
	const chart = metadata + "-- web/templates/a.yaml --\na: b\n c: {{ .Values.c }}\n-- web/templates/_b.tpl --\nx\n-- web/values.yaml --\nmode: a\nport: x\n"
	const schema = "values don't meet the specifications of the schema(s) in the following chart(s):\nweb:\n"
	for said, want := range map[string]string{
		`parse error at (web/templates/a.yaml:2): function "qoute" not defined`: `web/templates/a.yaml:2: the template does not parse: function "qoute" not defined`,
		"execution error at (web/templates/a.yaml:2:6): give c":                 "web/templates/a.yaml:2: the chart refuses its values: give c",
		// Helm 3, and then Helm 4.
		`template: web/templates/a.yaml:2:6: executing "web/templates/a.yaml" at <.Values.c.d>: nil pointer`:                                                             "web/templates/a.yaml:2: the template fails at .Values.c.d: nil pointer",
		"web/templates/a.yaml:2:6\n  executing \"a\" at <include \"b\" .>:\n    error calling include:\nweb/templates/_b.tpl:1:3\n  executing \"b\" at <.x>:\n    wrong": "web/templates/_b.tpl:1: the template fails at .x: wrong",
		schema + "- port: Invalid type":               "web/values.yaml:2: the chart's schema refuses port: Invalid type",
		schema + "- at '/port': got string":           "web/values.yaml:2: the chart's schema refuses port: got string",
		"YAML parse error on web/templates/a.yaml: x": "web/templates/a.yaml:2: the template's output is not valid YAML: mapping values are not allowed in this context",
	} {
		env := enter(t, chart+"-- stdout --\n---\n# Source: web/templates/a.yaml\na: b\n c: d\n-- stderr --\nError: "+said+"\n\nUse --debug flag to render out invalid YAML\n")
		assert.Equal(t, want, failureOf(t, rendered(t, Release{}, env)))
	}
}

func TestAValueThatMayBeGivenElsewhereIsNoFailure(t *testing.T) {
	env := enter(t, metadata+"-- stderr --\nError: execution error at (web/templates/a.yaml:2:6): hunter2 is too short\n")
	for _, known := range []Knowledge{DefaultValues, SomeValues} {
		output := rendered(t, Release{Known: known}, env)
		assert.Nil(t, output.Failure)
		assert.NotNil(t, output.Unchecked)
	}
	secret := Values{Field: Field{declaration("text: 'password: hunter2'"), diag.At("text")}, Secret: true}
	assert.Equal(t, "web/Chart.yaml:0: the chart refuses its values: … is too short", failureOf(t, rendered(t, Release{Values: []Values{secret}}, env)))
}

func TestAFailureInASecretsTemplateQuotesNoValue(t *testing.T) {
	const chart = metadata + "-- web/templates/a.yaml --\nkind: Secret\n-- web/values.yaml --\nword: hunter2\n"
	const call = `template: web/templates/a.yaml:1:6: executing "web/templates/a.yaml" at <.Values.word>: `
	for said, want := range map[string]string{
		call + "range can't iterate over hunter2":                            "range can't iterate over (hidden)",
		call + `cannot parse template "{{ hunter2 }}": function "hunter2" x`: "cannot parse template (hidden): function (hidden) x",
		"execution error at (web/templates/a.yaml:1:6): hunter2 is weak":     "… is weak",
	} {
		env := enter(t, chart+"-- stderr --\nError: "+said+"\n")
		assert.Contains(t, failureOf(t, rendered(t, Release{}, env)), ": "+want)
	}
}

func TestValuesInUTF16AreNamedAsTheCause(t *testing.T) {
	env := enter(t, metadata+"-- stderr --\nError: cannot load values.yaml: cannot unmarshal yaml document\n")
	require.NoError(t, os.WriteFile("web/values.yaml", []byte("\xff\xfe{\x00}\x00\n\x00"), 0o600))
	assert.Equal(t, "web/values.yaml:0: the file is saved as UTF-16, which Helm cannot decode", failureOf(t, rendered(t, Release{}, env)))
}

func TestTheCacheChecksDigests(t *testing.T) {
	store, chart := cache(t.TempDir()), Remote{Repository: "oci://example.com", Name: "web", Version: "1.0.0"}
	store.put(chart, []byte("archive"))
	assert.Equal(t, []byte("archive"), store.get(chart))
	assert.Nil(t, store.get(Remote{Repository: "oci://example.org", Name: "web", Version: "1.0.0"}))
	require.NoError(t, os.WriteFile(filepath.Join(string(store), digestOf([]byte("archive"))+".tgz"), []byte("changed"), 0o600))
	assert.Nil(t, store.get(chart))
}
