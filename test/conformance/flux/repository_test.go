//go:build conformance

package flux

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/test/gitrepo"
)

// repository is one Kustomization with the files of its source. NAMESPACE stands for a namespace
// of its own, and CHARTS for the host of the chart server.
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

func namespaceOf(i int) string { return fmt.Sprint("case-", i) }

// write makes a repository the working tree of a namespace's checkout, and returns the objects to apply by hand.
func (c *installation) write(t *testing.T, r *repository, namespace string) (byHand []string) {
	spec := "interval: 1h\nprune: true\nsourceRef: {kind: GitRepository, name: fleet}\n" + r.spec
	if !strings.HasPrefix(r.spec, "path:") {
		spec = "path: ./apps\n" + spec
	}
	dir, url := filepath.Join(c.checkouts, namespace), c.gitURL+"/"+namespace
	declared := append(slices.Clone(r.beside),
		"apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: fleet, namespace: NAMESPACE}\n"+
			"spec: {interval: 1h, ref: {branch: main}, url: '"+url+"'}\n",
		"apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: NAMESPACE}\n"+
			"spec:\n  "+strings.ReplaceAll(spec, "\n", "\n  ")+"\n")
	if _, err := os.Stat(dir); err != nil {
		gitrepo.Git(t, "init", "--quiet", "--initial-branch=main", dir)
		gitrepo.Git(t, "-C", dir, "remote", "add", "origin", url)
	}
	gitrepo.Git(t, "-C", dir, "rm", "-r", "--quiet", "--ignore-unmatch", ".")
	files := map[string]string{"clusters/sync.yaml": strings.Join(declared, "---\n")}
	maps.Copy(files, r.files)
	fill := strings.NewReplacer("NAMESPACE", namespace, "CHARTS", c.charts.Host)
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(fill.Replace(text)), 0o600))
	}
	for _, object := range slices.Concat(r.hidden, declared) {
		byHand = append(byHand, fill.Replace(object))
	}
	return byHand
}

// outcome is what knvet says of a commit, beside what Flux makes of it.
type outcome struct {
	// failure is why Flux is not ready, or empty.
	failure string
	// blocking are knvet's errors that would stop a sync.
	blocking, warnings []finding
	changes            []objectChange
}

type objectChange struct {
	Action   diag.ChangeAction
	Resource diag.Resource
}

type finding struct{ Rule, Severity, Message, Blocks, File string }

func (o outcome) String() string {
	return fmt.Sprintf("Flux: %.500s\nknvet: %v\nwarnings: %v", o.failure, o.blocking, o.warnings)
}

// push has knvet check a repository, with some more flags, and then commits it for Flux to apply.
func (c *installation) push(t *testing.T, r *repository, namespace string, flags ...string) (o outcome) {
	byHand, dir := c.write(t, r, namespace), filepath.Join(c.checkouts, namespace)
	args := []string{"vet", "--output=json", "--fail-on=never", "--kubernetes-version=" + serverRelease.String()}
	command := exec.CommandContext(t.Context(), c.knvet, slices.Concat(args, flags, []string{"./..."})...)
	command.Dir, command.Stderr = dir, t.Output()
	output, err := command.Output()
	require.NoError(t, err)
	var report struct {
		Findings []finding
		Changes  []objectChange
	}
	require.NoError(t, json.Unmarshal(output, &report))
	for _, f := range report.Findings {
		if f.Severity == "warning" {
			o.warnings = append(o.warnings, f)
		} else if f.Blocks != "" {
			o.blocking = append(o.blocking, f)
		}
	}
	o.changes = report.Changes

	gitrepo.Git(t, "-C", dir, "add", "--all", "--force")
	gitrepo.Git(t, "-C", dir, "commit", "--quiet", "--allow-empty", "--message=change")
	c.Install(t, byHand...)
	o.failure = c.failure(t, namespace)
	return o
}

// deleted returns the names of the objects of a kind that knvet expects to be deleted or made anew, in order.
func (o outcome) deleted(kind string) (names []string) {
	for _, change := range o.changes {
		if change.Resource.Kind == kind && (change.Action == diag.Delete || change.Action == diag.Replace) {
			names = append(names, change.Resource.Name)
		}
	}
	slices.Sort(names)
	return names
}
