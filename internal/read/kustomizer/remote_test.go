package kustomizer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/test/fakeserver"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"

func TestABuildAsksTheCacheForEachURL(t *testing.T) {
	server := fakeserver.Start(t)
	url := server.AddFile("/a.yaml", []byte(configMap))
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
			kustomization := "resources: [app.yaml]\n" + strings.ReplaceAll(setting, "URL", url)
			require.NoError(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte(kustomization), 0o644))
			require.NoError(t, os.WriteFile(filepath.Join(dir, "app.yaml"), []byte(configMap), 0o644))
			var wanted []remote.Ref
			cache := &remote.Cache{Dir: t.TempDir(), Want: func(ref remote.Ref) error {
				wanted = append(wanted, ref)
				return nil
			}}
			env := render.Env{Files: workspace.Disk{}, Remote: cache}

			output, err := kustomizer.Renderer{Dir: dir}.Render(t.Context(), env)
			require.NoError(t, err)
			require.Nil(t, output.Failure)
			require.NotNil(t, output.Unchecked)
			assert.Contains(t, output.Unchecked.Help, "knvet pull")
			assert.Equal(t, []remote.Ref{{Kind: remote.File, URL: url}}, wanted)
			assert.Zero(t, server.Requests.Load())
		})
	}
}
