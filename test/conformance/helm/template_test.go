//go:build conformance

package helm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/test/conformance/cluster"
)

const kubeVersion = "1.34.0"

// canonical returns documents as sorted JSON, since neither their order nor their layout matters.
func canonical(t *testing.T, documents []*manifest.Document) (all []string) {
	for _, document := range documents {
		root, _, err := tree.Parse(document.Data, tree.YAML11)
		require.NoError(t, err)
		if root.IsSet() {
			text, err := json.Marshal(root.Plain())
			require.NoError(t, err)
			all = append(all, string(text))
		}
	}
	slices.Sort(all)
	return all
}

// byHelm returns what helm template prints, and what it says if it fails.
func byHelm(t *testing.T, program, dir string, values []string) (objects []string, failure string) {
	args := []string{
		"template", "release-name", dir, "--include-crds", "--namespace=default", "--kube-version=" + kubeVersion,
	}
	for _, file := range values {
		args = append(args, "--values="+file)
	}
	output, err := exec.Command(program, args...).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, "helm: " + string(exit.Stderr)
	}
	require.NoError(t, err)
	return canonical(t, (&manifest.File{Data: output}).Documents()), ""
}

func byKnvet(t *testing.T, dir string, values []string) (objects []string, failure string) {
	release := helm.Release{
		Dir: dir, KubeVersion: kubeVersion, APIVersions: []string{"v1"},
		Options: sdk.Options{Installer: sdk.Template, WithTests: true},
	}
	for _, file := range values {
		release.Values = append(release.Values, helm.Values{File: file})
	}
	output, err := release.Render(t.Context(), render.Env{Files: workspace.Disk{}, Allow: render.Permissions{Helm: true}})
	require.NoError(t, err)
	switch {
	case output.Failure != nil:
		return nil, "knvet: " + output.Failure.Message
	case output.Unchecked != nil:
		return nil, "knvet: " + output.Unchecked.Why
	}
	return canonical(t, output.Documents), ""
}

var header = regexp.MustCompile(`"kind":"\w+"|"name":"[^"]*"`)

// assertSameOutput compares all objects that helm itself prints alike twice. Of the others, it compares the number.
func assertSameOutput(t *testing.T, dir string, values ...string) {
	ours, ourFailure := byKnvet(t, dir, values)
	for _, major := range []string{"3", "4"} {
		program := cluster.Helm(t, major)
		theirs, theirFailure := byHelm(t, program, dir, values)
		if !assert.Equal(t, theirFailure == "", ourFailure == "", "Helm %s: %s%s", major, theirFailure, ourFailure) ||
			slices.Equal(theirs, ours) {
			continue
		}
		assert.Len(t, ours, len(theirs), "Helm %s", major)
		again, _ := byHelm(t, program, dir, values)
		for _, object := range theirs {
			if slices.Contains(again, object) && !slices.Contains(ours, object) {
				t.Errorf("only Helm %s prints %s: %.2000s", major, header.FindAllString(object, 2), object)
			}
		}
	}
}

func TestTheOutputOfMutationsAgrees(t *testing.T) {
	for i, m := range sample(t) {
		t.Run(fmt.Sprintf("%03d", i), func(t *testing.T) {
			t.Log(m)
			assertSameOutput(t, m.write(t))
		})
	}
}

// The chart in features.txtar uses what knvet does around the engine: loading, dependencies, values and cutting.
func TestTheOutputOfEachFeatureAgrees(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/features.txtar")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, txtar.Write(archive, dir))
	files, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { assertSameOutput(t, filepath.Join(dir, "web"), file) })
	}
}

// KNVET_CONFORMANCE_CHART_DIR may name another directory of charts, such as a checkout of public ones.
func TestTheOutputOfADirectoryOfChartsAgrees(t *testing.T) {
	dir := cmp.Or(os.Getenv("KNVET_CONFORMANCE_CHART_DIR"), "../../../testdata/examples/charts")
	charts, err := filepath.Glob(filepath.Join(dir, "*", helm.MetadataName))
	require.NoError(t, err)
	require.NotEmpty(t, charts)
	for _, chart := range charts {
		t.Run(filepath.Base(filepath.Dir(chart)), func(t *testing.T) { assertSameOutput(t, filepath.Dir(chart)) })
	}
}
