package kustomize_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/support/store"
)

// disk is the plainest kustomize.Files. It notes the files whose content was asked for.
type disk struct{ read []string }

func (d *disk) Open(paths []string, withData bool) []kustomize.File {
	files := make([]kustomize.File, len(paths))
	for i, path := range paths {
		file := &files[i]
		if info, err := os.Stat(path); err != nil {
			file.Cause = kustomize.Missing
		} else if file.Real, file.IsDir = path, info.IsDir(); !file.IsDir {
			data, _ := os.ReadFile(path)
			file.Digest = store.Sum(data)
			if withData {
				file.Data, d.read = data, append(d.read, filepath.Base(path))
			}
		}
	}
	return files
}

// extract writes an archive, and returns its top and the directories with a kustomization.
func extract(t *testing.T, archive *txtar.Archive) (top string, dirs []string) {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, file := range archive.Files {
		path, mode := filepath.Join(top, file.Name), fs.FileMode(0o644)
		if bytes.HasPrefix(file.Data, []byte("#!")) {
			mode = 0o755
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, file.Data, mode))
		if filepath.Base(path) == "kustomization.yaml" && !bytes.Contains(file.Data, []byte("kind: Component")) {
			dirs = append(dirs, filepath.Dir(file.Name))
		}
	}
	return top, dirs
}

// withKrusty builds as the kustomize command does, but for its order.
func withKrusty(dir string) (objects []string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if openapi.GetSchemaVersion() != openapi.DefaultOpenAPI {
			openapi.ResetOpenAPI()
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	options.PluginConfig = types.MakePluginConfig(types.PluginRestrictionsNone, types.BploUseStaticallyLinked)
	options.PluginConfig.FnpLoadingOptions.EnableExec = true
	resources, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		return nil, err
	}
	for _, r := range resources.Resources() {
		data, err := r.MarshalJSON()
		if err != nil {
			return nil, err
		}
		// Only the command knows its version.
		objects = append(objects, strings.ReplaceAll(string(data), "kustomize-(devel)", "kustomize-v5.8.2"))
	}
	return objects, nil
}

func TestBuildsWhatKustomizeBuilds(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		require.NoError(t, err)
		top, dirs := extract(t, archive)
		t.Setenv("KUSTOMIZE_PLUGIN_HOME", filepath.Join(top, "plugin"))
		builder := kustomize.NewBuilder()
		for _, dir := range dirs {
			t.Run(filepath.Base(name)+"/"+dir, func(t *testing.T) {
				want, err := withKrusty(filepath.Join(top, dir))
				require.Equal(t, strings.HasPrefix(dir, "fails-"), err != nil, "kustomize says: %v", err)
				request := kustomize.Request{Dir: filepath.Join(top, dir), Allow: kustomize.Permissions{Exec: true}}
				// The second build is served from the cache, and the third goes round it.
				for _, history := range []kustomize.History{kustomize.NoHistory, kustomize.NoHistory, kustomize.FullHistory} {
					request.History = history
					result := builder.Build(request, &disk{})
					request.PluginOutputs = result.PluginOutputs
					require.Equal(t, err != nil, result.Failure != nil, "kustomize says: %v; knvet says: %#v", err, result.Failure)
					require.Len(t, result.Objects, len(want))
					for i, object := range result.Objects {
						assert.JSONEq(t, want[i], string(object.JSON))
					}
				}
			})
		}
	}
}

const twoOverlays = `
-- base/kustomization.yaml --
resources: [app.yaml, ../part]
images: [{name: unused, newTag: a}]
-- base/app.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: old}}
-- part/kustomization.yaml --
resources: []
-- one/kustomization.yaml --
resources: [../base]
namePrefix: one-
-- two/kustomization.yaml --
resources: [../base]
-- part/three/kustomization.yaml --
resources: [../../base]
`

func TestABaseIsBuiltOnce(t *testing.T) {
	top, _ := extract(t, txtar.Parse([]byte(twoOverlays)))
	builder := kustomize.NewBuilder()
	build := func(dir string) (*kustomize.Result, bool) {
		files := &disk{}
		result := builder.Build(kustomize.Request{Dir: filepath.Join(top, dir)}, files)
		return result, slices.Contains(files.read, "app.yaml")
	}
	_, read := build("one")
	assert.True(t, read)

	result, read := build("two")
	assert.False(t, read)
	assert.Contains(t, string(result.Objects[0].JSON), `"name":"old"`, "what the first overlay did must not show")
	assert.Len(t, result.Warnings, 1, "the base's warnings are those of each overlay")

	result, _ = build("part/three")
	require.NotNil(t, result.Failure, "the base includes a directory above this overlay")
	assert.Contains(t, result.Failure.Words, "cycle detected")

	require.NoError(t, os.WriteFile(filepath.Join(top, "base/app.yaml"), []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: new}}"), 0o644))
	result, _ = build("two")
	assert.Contains(t, string(result.Objects[0].JSON), `"name":"new"`)

	require.NoError(t, os.WriteFile(filepath.Join(top, "part/Kustomization"), nil, 0o644))
	result, _ = build("two")
	require.NotNil(t, result.Failure, "a file that was missing counts too")
	assert.Equal(t, kustomize.SeveralKustomizations, result.Failure.Cause)
}

// reach adds the files that Paths leads to from a directory. It returns false if a plugin's config may name more.
func reach(t *testing.T, dir string, reached map[string]bool) (complete bool) {
	t.Helper()
	complete = true
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		reached[filepath.Join(dir, name)] = true
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		k, err := kustomize.Decode(data)
		require.NoError(t, err)
		complete = len(k.Generators)+len(k.Transformers)+len(k.Validators) == 0
		for _, path := range kustomize.Paths(k) {
			reached[filepath.Join(dir, path)] = true
			complete = reach(t, filepath.Join(dir, path), reached) && complete
		}
	}
	return complete
}

func TestPathsHoldAllThatABuildReads(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	compared := 0
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		require.NoError(t, err)
		top, dirs := extract(t, archive)
		for _, dir := range dirs {
			dir = filepath.Join(top, dir)
			result, reached := kustomize.NewBuilder().Build(kustomize.Request{Dir: dir}, &disk{}), map[string]bool{}
			if result.Failure == nil && reach(t, dir, reached) {
				assert.Subset(t, slices.Collect(maps.Keys(reached)), result.Reads, dir)
				compared++
			}
		}
	}
	assert.Greater(t, compared, 10)
}

func TestDecodeIgnoresCaseAndKeepsWhatItCan(t *testing.T) {
	k, err := kustomize.Decode([]byte("Resources: [../base]\nPATCHES: [{Path: a.yaml}]"))
	require.NoError(t, err)
	assert.Equal(t, []string{"../base", "a.yaml"}, kustomize.Paths(k))

	k, err = kustomize.Decode([]byte("bases: [../base]\nresourcse: [a.yaml]"))
	require.ErrorContains(t, err, "unknown field")
	assert.Equal(t, []string{"../base"}, kustomize.Paths(k))
}
