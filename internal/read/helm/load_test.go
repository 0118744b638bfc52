package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
)

const metadata = "-- web/Chart.yaml --\n{apiVersion: v2, name: web, version: 1.0.0}\n"

// enter writes an archive's files to a new working directory.
func enter(t *testing.T, archive string) render.Env {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, txtar.Write(txtar.Parse([]byte(archive)), dir))
	t.Chdir(dir)
	return render.Env{Files: workspace.Disk{}, Root: dir, Allow: render.Permissions{Helm: true}}
}

func rendered(t *testing.T, r Release, env render.Env) *render.Output {
	t.Helper()
	r.Dir = "web"
	output, err := r.Render(t.Context(), env)
	require.NoError(t, err)
	return output
}

func where(site manifest.Site) string { return fmt.Sprintf("%s:%d", site.Doc.File.Path, site.At.Line) }

func failureOf(t *testing.T, output *render.Output) string {
	t.Helper()
	require.NotNil(t, output.Failure)
	return where(manifest.Site{Doc: output.Failure.Doc, At: output.Failure.At}) + ": " + output.Failure.Message
}

func writeArchive(t *testing.T, name string, files map[string]string) {
	t.Helper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	for name, text := range files {
		require.NoError(t, entries.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeReg, Size: int64(len(text))}))
		_, err := entries.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, entries.Close())
	require.NoError(t, zipped.Close())
	require.NoError(t, os.WriteFile(name, archive.Bytes(), 0o600))
}

func TestValuesAreLayered(t *testing.T) {
	env := enter(t, metadata+`
-- web/templates/a.yaml --
{{ toJson .Values }}
-- a.yaml --
{image: {name: a, tag: a}, hosts: [a, b]}
---
debug: yes
`)
	file := &manifest.File{Data: []byte("apiVersion: v1\nkind: Release\nvalues: {image: {tag: b}, hosts: [c]}\n")}
	object := file.Objects(manifest.ParseOptions{})[0]
	output := rendered(t, Release{Values: []Values{
		{File: "a.yaml"}, {File: "absent.yaml", Optional: true}, {Field: Field{object, diag.At("values")}},
		{Field: Field{Object: object}, Target: `ports[1].a\.b`, Form: sdk.Set, Text: []byte("80")},
		Parameter("peers", `a,b\,c`, false, Field{Object: object}),
	}}, env)
	assert.JSONEq(t, `{"image": {"name": "a", "tag": "b"}, "hosts": ["c"], "debug": true,
		"ports": [null, {"a.b": 80}], "peers": "a,b,c"}`, string(output.Documents[0].Data))
}

func TestAChartStaysInTheRepository(t *testing.T) {
	env := enter(t, metadata)
	require.NoError(t, os.Symlink(t.TempDir(), "web/files"))
	assert.Equal(t, "web/files:0: web/files leads out of the repository", failureOf(t, rendered(t, Release{}, env)))

	env = enter(t, "-- web/Chart.yaml --\nname: web\ndependencies:\n- {name: self, repository: 'file://.'}\n")
	assert.Equal(t, "web/Chart.yaml:3: the chart depends on itself", failureOf(t, rendered(t, Release{}, env)))
}

func TestAnArchiveStaysInItsDirectory(t *testing.T) {
	env := enter(t, metadata+"-- web/charts/a.tgz --\n")
	writeArchive(t, "web/charts/a.tgz", map[string]string{"web/../../escaped": ""})
	assert.Contains(t, failureOf(t, rendered(t, Release{}, env)), "archive cannot be read")
}

func TestTheValuesOfAWrappedChartAreChecked(t *testing.T) {
	env := enter(t, `
-- web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0, dependencies: [{name: shop, version: 1.0.0}]}
-- web/values.yaml --
shop:
  mdoe: slow
-- web/charts/shop.tgz --
`)
	writeArchive(t, "web/charts/shop.tgz", map[string]string{
		"shop/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}", "shop/values.yaml": "mode: fast",
		"shop/templates/a.yaml": "mode: {{ .Values.mode }}",
	})
	warnings := rendered(t, Release{}, env).Warnings
	require.Len(t, warnings, 1)
	assert.Equal(t, "web/values.yaml:2", where(manifest.Site{Doc: warnings[0].Doc, At: warnings[0].At}))
	assert.Equal(t, "did you mean shop.mode?", warnings[0].Help)
}

func TestASchemaOpensNoConnectionAndReadsNoFile(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a connection was opened")
	}))
	defer server.Close()
	env := enter(t, metadata+"-- web/values.yaml --\nport: 80\n-- never.json --\nfalse\n")
	for _, address := range []string{server.URL, "file://" + env.Root + "/never.json"} {
		for _, keyword := range []string{"$ref", "$schema", "$dynamicRef"} {
			schema := fmt.Sprintf("\ufeff{%q: %q, \"maximum\": 1e999}", keyword, address)
			require.NoError(t, os.WriteFile("web/values.schema.json", []byte(schema), 0o600))
			assert.Nil(t, rendered(t, Release{}, env).Failure, schema)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	env := enter(t, metadata+"-- web/templates/a.yaml --\n\ufeffmode: {{ .Values.mode }}\r\n---\r\nb: c\r\n")
	require.NoError(t, os.WriteFile("web/values.yaml", []byte("\ufeffmode: fast\r\n"), 0o600))
	documents := rendered(t, Release{}, env).Documents
	require.Len(t, documents, 2)
	assert.Equal(t, "mode: fast\r\n", string(documents[0].Data))

	require.NoError(t, os.WriteFile("web/values.yaml", []byte("\xff\xfe{\x00}\x00\n\x00"), 0o600))
	assert.Equal(t, "web/values.yaml:0: the file is saved as UTF-16, which Helm cannot decode",
		failureOf(t, rendered(t, Release{}, env)))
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
apiVersion: v1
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
`)
	output := rendered(t, Release{Values: []Values{{File: "prod.yaml"}}}, env)
	pod := output.Documents[1].Parse(manifest.ParseOptions{}).Objects[0]
	container := diag.At("spec", "containers").Index(0)
	for want, path := range map[string]diag.Path{
		"prod.yaml:2":               diag.At("spec", "count"),
		"prod.yaml:3":               container.Key("image"),
		"web/values.yaml:4":         container.Key("resources", "limits", "cpu"),
		"web/templates/pod.yaml:15": container.Key("policy"),
		"web/templates/pod.yaml:14": container.Key("absent"),
	} {
		assert.Equal(t, want, where(pod.Site(path)), path)
	}
	assert.Equal(t, "web/templates/pod.yaml:8", where(*pod.Site(diag.At("spec", "count")).Key))
}
