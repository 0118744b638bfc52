//go:build conformance

package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/conformance/cluster"
)

// TestKubectl sets the kubectl applier against the real program: on each
// directory of testdata/kubectl.txtar, and on mutated manifests.
func TestKubectl(t *testing.T) {
	releases := cluster.Releases(t)
	k := kubectl{server: cluster.Start(t, releases[len(releases)-1], cluster.Options{}), root: t.TempDir()}
	archive, err := txtar.ParseFile("testdata/kubectl.txtar")
	require.NoError(t, err)
	require.NoError(t, txtar.Write(archive, k.root))

	dirs, err := os.ReadDir(k.root)
	require.NoError(t, err)
	for _, dir := range dirs {
		t.Run(dir.Name(), func(t *testing.T) {
			refusal, errors := k.verdicts(t, dir.Name())
			require.Equal(t, strings.HasPrefix(dir.Name(), "refused-"), refusal != "", "kubectl: %s", refusal)
			assert.Equal(t, refusal != "", len(errors) > 0, "kubectl: %s\nknvet: %s", refusal, errors)
		})
	}

	corpus := load(t, "testdata/builtin/*.yaml")
	mutator := newMutator(uint64(setting(t, "KNVET_CONFORMANCE_SEED", 1)), uint64(k.server.Release), corpus)
	c := &comparison{server: k.server, known: map[string]int{}}
	mutants := mutator.mutations(c.compare(t, corpus, true), setting(t, "KNVET_CONFORMANCE_MUTATIONS", 1500)/20)
	c = &comparison{server: k.server, known: map[string]int{}}
	for i, mutant := range mutants {
		dir := fmt.Sprint("mutant-", i)
		require.NoError(t, txtar.Write(&txtar.Archive{Files: []txtar.File{{Name: dir + "/object.yaml", Data: []byte(mutant.text(t))}}}, k.root))
		o := outcome{manifest: mutant, release: k.server.Release, clientSide: true}
		if o.refusal, o.errors = k.verdicts(t, dir); o.refusal != "" {
			c.refused++
		}
		c.record(t, o)
	}
	c.logTally(t, setting(t, "KNVET_CONFORMANCE_SEED", 1))
}

type kubectl struct {
	server *cluster.Cluster
	root   string
}

// verdicts returns what kubectl says if it fails on a directory, and knvet's errors. A file named flags holds some for both.
func (k kubectl) verdicts(t *testing.T, dir string) (refusal string, errors []reported) {
	dir = filepath.Join(k.root, dir)
	text, _ := os.ReadFile(filepath.Join(dir, "flags"))
	flags, input := strings.Fields(string(text)), []string{"--recursive", "--filename", dir}
	if _, err := os.Stat(filepath.Join(dir, "kustomization.yaml")); err == nil {
		input = []string{"--kustomize", dir}
	}
	apply := []string{"apply", "--dry-run=server", "--kubeconfig", k.server.Kubeconfig, "--cache-dir", filepath.Join(k.root, ".cache")}
	if output, err := exec.CommandContext(t.Context(), cluster.Kubectl(t), slices.Concat(apply, flags, input)...).CombinedOutput(); err != nil {
		refusal = string(output)
	}

	vet := []string{"vet", "--output=json", "--applier=kubectl", "--unknown-kinds=error", "--kubernetes-version=" + k.server.Release.String(), dir}
	output, err := exec.CommandContext(t.Context(), cluster.Built(t, "knvet"), append(vet, flags...)...).Output()
	var report struct{ Findings []reported }
	require.NoError(t, json.Unmarshal(output, &report), err)
	return refusal, slices.DeleteFunc(report.Findings, func(f reported) bool { return f.Severity != "error" })
}
