//go:build conformance

// Package kustomize compares what knvet builds with what the kustomize command builds.
package kustomize

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/worker"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == worker.Argument {
		worker.Serve()
	}
	os.Exit(m.Run())
}

// repository is the checkout that KNVET_CONFORMANCE_REPOSITORY names, or else one made of the builder's own cases.
func repository(t *testing.T) string {
	t.Helper()
	if root := os.Getenv("KNVET_CONFORMANCE_REPOSITORY"); root != "" {
		return root
	}
	root := t.TempDir()
	for _, name := range []string{"overlays", "references", "syntax"} {
		archive, err := txtar.ParseFile("../../../internal/read/kustomize/testdata/" + name + ".txtar")
		require.NoError(t, err)
		require.NoError(t, txtar.Write(archive, filepath.Join(root, name)))
	}
	return root
}

func TestEveryKustomizationBuildsAlike(t *testing.T) {
	ctx, stop := render.WithWorkers(t.Context())
	defer stop()
	var built, failed, skipped int
	require.NoError(t, filepath.WalkDir(repository(t), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !known.IsKustomization(entry.Name()) {
			return err
		}
		// Under this restriction knvet adds no buildMetadata, and so builds as the bare command does.
		dir, restriction := filepath.Dir(path), "LoadRestrictionsRootOnly"
		output, err := kustomizer.Renderer{Dir: dir, RootOnly: true}.Render(ctx, render.Env{Files: workspace.Disk{}})
		if err == nil && output.Failure != nil {
			free, freeErr := kustomizer.Renderer{Dir: dir}.Render(ctx, render.Env{Files: workspace.Disk{}})
			if freeErr != nil || len(free.Outside) > 0 {
				output, err, restriction = free, freeErr, "LoadRestrictionsNone"
			}
		}
		if _, needsFlag := errors.AsType[*render.PermissionError](err); needsFlag {
			skipped++
			return nil
		}
		require.NoError(t, err, dir)
		printed, err := exec.CommandContext(ctx, "../../../bin/kustomize", "build", "--load-restrictor", restriction, dir).Output()
		if _, refused := errors.AsType[*exec.ExitError](err); refused {
			failed++
			assert.NotNil(t, output.Failure, "only kustomize fails on %s", dir)
			return nil
		}
		require.NoError(t, err, "make conformance builds bin/kustomize")
		built++
		if assert.Nil(t, output.Failure, "only knvet fails on %s", dir) {
			// The others are CRDs that are there for knvet alone.
			ours := slices.DeleteFunc(output.Documents, func(d *manifest.Document) bool { return d.Origin == nil })
			assert.Equal(t, contents(t, (&manifest.File{Data: printed}).Documents()), contents(t, ours), dir)
		}
		return nil
	}))
	t.Logf("%d kustomizations build, %d fail, and %d need a program or the network", built, failed, skipped)
	assert.Positive(t, built)
}

// contents returns the objects as sorted JSON, since the command has an order of its own.
func contents(t *testing.T, documents []*manifest.Document) (objects []string) {
	t.Helper()
	for _, document := range documents {
		for _, object := range document.Parse(manifest.ParseOptions{}).Objects {
			data, err := json.Marshal(object.Tree().Plain())
			require.NoError(t, err)
			objects = append(objects, string(data))
		}
	}
	slices.Sort(objects)
	return objects
}
