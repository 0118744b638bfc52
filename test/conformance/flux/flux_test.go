//go:build conformance

package flux

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/knvet/knvet/test/conformance/cluster"
)

// repository is one Kustomization with the files of its source. NAMESPACE stands for one of its own.
type repository struct {
	name  string
	files map[string]string
	// spec is added to the Kustomization's, and its path is ./apps unless that has one.
	spec string
	// beside are objects in the Kustomization's file, and hidden those that only the cluster has.
	beside, hidden []string
	// expected is "ready" or "fails", or empty if either will do.
	expected string
}

// written reads testdata/repositories.txtar. Each file is named "EXPECTED NAME/PATH", where the paths spec and beside are special.
func written(t *testing.T) (all []*repository) {
	archive, err := txtar.ParseFile("testdata/repositories.txtar")
	require.NoError(t, err)
	for _, file := range archive.Files {
		expected, rest, _ := strings.Cut(file.Name, " ")
		name, path, _ := strings.Cut(rest, "/")
		if len(all) == 0 || all[len(all)-1].name != name {
			all = append(all, &repository{name: name, expected: expected, files: map[string]string{}})
		}
		switch r := all[len(all)-1]; path {
		case "spec":
			r.spec = string(file.Data)
		case "beside":
			r.beside = strings.Split(string(file.Data), "---\n")
		default:
			r.files[path] = string(file.Data)
		}
	}
	return all
}

// write puts the repository in a directory, and returns the objects to apply by hand.
func (r *repository) write(t *testing.T, dir, namespace string) (byHand []string) {
	spec := "interval: 1h\nprune: true\nsourceRef: {kind: GitRepository, name: fleet}\n" + r.spec
	if !strings.HasPrefix(r.spec, "path:") {
		spec = "path: ./apps\n" + spec
	}
	declared := append(slices.Clone(r.beside), "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"+
		"metadata: {name: apps, namespace: NAMESPACE}\nspec:\n  "+strings.ReplaceAll(spec, "\n", "\n  ")+"\n")
	files := map[string]string{
		".git/HEAD": "ref: refs/heads/main\n", ".git/config": "[remote \"origin\"]\nurl = https://git.example.com/fleet\n",
		"clusters/sync.yaml": strings.Join(append(declared, "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n"+
			"metadata: {name: fleet, namespace: NAMESPACE}\nspec: {url: 'https://git.example.com/fleet'}\n"), "---\n"),
	}
	maps.Copy(files, r.files)
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "NAMESPACE", namespace)), 0o600))
	}
	for _, object := range slices.Concat(r.hidden, declared) {
		byHand = append(byHand, strings.ReplaceAll(object, "NAMESPACE", namespace))
	}
	return byHand
}

type finding struct{ Rule, Severity, Message, Blocks, File string }

// blocking returns knvet's errors that would stop the sync.
func blocking(t *testing.T, knvet, dir string) []finding {
	command := exec.CommandContext(t.Context(), knvet, "vet", "--output=json", "--fail-on=never", "--kubernetes-version="+serverRelease.String(), "./...")
	command.Dir, command.Stderr = dir, t.Output()
	output, err := command.Output()
	require.NoError(t, err)
	var report struct{ Findings []finding }
	require.NoError(t, json.Unmarshal(output, &report))
	return slices.DeleteFunc(report.Findings, func(f finding) bool { return f.Severity != "error" || f.Blocks == "" })
}

// KNVET_CONFORMANCE_FLUX_MUTANTS says how many mutated repositories join the written ones.
func TestVerdictsAgreeWithTheController(t *testing.T) {
	mutants, err := strconv.Atoi(cmp.Or(os.Getenv("KNVET_CONFORMANCE_FLUX_MUTANTS"), "40"))
	require.NoError(t, err)
	repositories, knvet, c, root := slices.Concat(written(t), mutated(t, mutants)), cluster.Built(t, "knvet"), startController(t), t.TempDir()
	namespaceOf := func(i int) string { return fmt.Sprint("case-", i) }
	for i, r := range repositories {
		dir := filepath.Join(root, namespaceOf(i))
		c.declare(t, namespaceOf(i), dir, r.write(t, dir, namespaceOf(i)))
	}
	agreed, failed := 0, 0
	for i, r := range repositories {
		errors, ready := blocking(t, knvet, filepath.Join(root, namespaceOf(i))), c.outcome(t, namespaceOf(i))
		fails := ready.Status != metav1.ConditionTrue
		if fails {
			failed++
		}
		if r.expected != "" {
			assert.Equal(t, r.expected == "fails", fails, "%s is not what it was written to be: %s", r.name, ready.Message)
		}
		if assert.Equal(t, fails, len(errors) > 0, "%s\ncontroller: %.400s\nknvet: %v", r.name, ready.Message, errors) {
			agreed++
		}
	}
	t.Logf("%d of %d verdicts agree; the controller fails %d", agreed, len(repositories), failed)
}
