package render_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"

func TestDownloadsNeedPermission(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = io.WriteString(w, configMap)
	}))
	defer server.Close()

	for name, setting := range map[string]string{
		"resource":        "bases: [URL]",
		"plugin config":   "transformers: [URL]",
		"patch":           "patches: [{path: URL}]",
		"merge patch":     "patchesStrategicMerge: [URL]",
		"JSON patch":      "patchesJson6902: [{path: URL, target: {name: a}}]",
		"generator file":  "configMapGenerator: [{name: b, files: [key=URL]}]",
		"env file":        "secretGenerator: [{name: b, envs: [URL]}]",
		"replacement":     "replacements: [{path: URL}]",
		"configuration":   "configurations: [URL]",
		"CRD":             "crds: [URL]",
		"schema":          "openapi: {path: URL}",
		"built-in plugin": `transformers: ["{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: 'URL'}"]`,
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			kustomization := "resources: [app.yaml]\n" + strings.ReplaceAll(setting, "URL", server.URL+"/a.yaml")
			require.NoError(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(kustomization), 0o644))
			require.NoError(t, os.WriteFile(filepath.Join(dir, "app.yaml"), []byte(configMap), 0o644))
			requests.Store(0)

			_, err := render.Kustomize{Dir: dir}.Render(t.Context(), render.Env{Files: workspace.Disk{}, Allow: render.Permissions{Helm: true, Exec: true}})
			require.ErrorContains(t, err, "kustomization.yaml fetches a remote base or file; allow that with --enable-remote")
			assert.Zero(t, requests.Load())

			_, err = render.Kustomize{Dir: dir}.Render(t.Context(), render.Env{Files: workspace.Disk{}, Allow: render.Permissions{Remote: true, Exec: true}})
			require.NoError(t, err)
			assert.Positive(t, requests.Load())
		})
	}
}
