//go:build conformance

package argocd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/conformance/cluster"
)

// repository has one Application or ApplicationSet, in appFile. In its files, NAME stands for a
// name of its own, which is also its namespace, and REPO for its URL.
type repository struct {
	name string
	// next holds the files that a second commit changes, once the first has been synced.
	files, next map[string]string
	// expected is "syncs" or "fails", or empty if either will do.
	expected string
}

const (
	appFile = "argocd/app.yaml"
	repoURL = "https://git.example.com/fleet.git"
	// application ends within its source.
	application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: NAME, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: NAME}
  source:
    repoURL: REPO
    path: app
`
)

// read returns the repositories of an archive, whose files are named "EXPECTED NAME/PATH". The path
// spec completes the usual Application, and those below next/ belong to the second commit.
func read(t *testing.T, name string) (all []*repository) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	for _, file := range archive.Files {
		expected, rest, _ := strings.Cut(file.Name, " ")
		name, path, _ := strings.Cut(rest, "/")
		if len(all) == 0 || all[len(all)-1].name != name {
			files := map[string]string{appFile: application}
			all = append(all, &repository{name: name, expected: expected, files: files, next: map[string]string{}})
		}
		r := all[len(all)-1]
		if later, isLater := strings.CutPrefix(path, "next/"); isLater {
			r.next[later] = string(file.Data)
		} else if path == "spec" {
			r.files[appFile] += string(file.Data)
		} else {
			r.files[path] = string(file.Data)
		}
	}
	return all
}

// trial is one repository on its way through both Argo CD and knvet.
type trial struct {
	*repository
	id, dir string
	// failure is Argo CD's, and errors are those of knvet that stop something.
	failure string
	errors  []finding
}

type finding struct{ Rule, Severity, Message, Blocks string }

func (tr *trial) run(ctx context.Context, program string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, program, args...)
	var complaints strings.Builder
	command.Dir, command.Stderr = tr.dir, &complaints
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w: %s", program, args[0], err, &complaints)
	}
	return output, nil
}

func (tr *trial) commit(ctx context.Context, files map[string]string) error {
	files = maps.Clone(files)
	// knvet goes by the release that a repository shows.
	files["install/values.yaml"] = "image: quay.io/argoproj/argocd:v" + argoVersion + "\n"
	for name, text := range files {
		path := filepath.Join(tr.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(tr.fill(text, repoURL)), 0o600); err != nil {
			return err
		}
	}
	for _, args := range []string{
		"init --quiet", "config remote.origin.url " + repoURL, "add --all",
		"-c user.name=test -c user.email=test@example.com commit --quiet --message change",
	} {
		if _, err := tr.run(ctx, "git", strings.Fields(args)...); err != nil {
			return err
		}
	}
	return nil
}

func (tr *trial) fill(text, url string) string {
	return strings.NewReplacer("NAME", tr.id, "REPO", url).Replace(text)
}

func (tr *trial) syncAll(ctx context.Context, argo *instance, apps []string) (err error) {
	for _, app := range apps {
		if tr.failure, err = argo.sync(ctx, app); err != nil || tr.failure != "" {
			break
		}
	}
	return err
}

func (tr *trial) askArgoCD(ctx context.Context, argo *instance) (err error) {
	if err := tr.commit(ctx, tr.files); err != nil {
		return err
	}
	var apps []string
	if apps, tr.failure, err = argo.deploy(ctx, tr.id, tr.fill(tr.files[appFile], "file://"+tr.dir)); err != nil {
		return err
	}
	if err := tr.syncAll(ctx, argo, apps); err != nil || len(tr.next) == 0 {
		return err
	}
	if tr.failure != "" {
		return fmt.Errorf("the first commit does not sync: %s", tr.failure)
	}
	if err := tr.commit(ctx, tr.next); err != nil {
		return err
	}
	return tr.syncAll(ctx, argo, apps)
}

func (tr *trial) askKnvet(ctx context.Context, knvet string) error {
	args := []string{"vet", "--output=json", "--fail-on=never", "--kubernetes-version=" + serverRelease.String(), "./..."}
	if len(tr.next) > 0 {
		args = append(args, "--base=HEAD~")
	}
	output, err := tr.run(ctx, knvet, args...)
	if err != nil {
		return err
	}
	var report struct{ Findings []finding }
	err = json.Unmarshal(output, &report)
	tr.errors = slices.DeleteFunc(report.Findings, func(f finding) bool { return f.Severity != "error" || f.Blocks == "" })
	return err
}

func number(t *testing.T, variable, byDefault string) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(variable), byDefault))
	require.NoError(t, err, variable)
	return n
}

// atOnce is how many repositories Argo CD has in hand. Most of a trial is waiting.
const atOnce = 6

// KNVET_CONFORMANCE_ARGOCD_MUTANTS says how many mutated repositories join the written ones.
func TestVerdictsAgreeWithArgoCD(t *testing.T) {
	if !isolate(t) {
		return
	}
	mutants := mutated(t, number(t, "KNVET_CONFORMANCE_ARGOCD_MUTANTS", "40"), number(t, "KNVET_CONFORMANCE_SEED", "1"))
	knvet, root := cluster.Built(t, "knvet"), t.TempDir()
	argo := start(t)
	var trials []*trial
	var running sync.WaitGroup
	slots := make(chan struct{}, atOnce)
	for i, r := range slices.Concat(read(t, "repositories.txtar"), read(t, "sound.txtar"), mutants) {
		tr := &trial{repository: r, id: fmt.Sprint("case-", i)}
		tr.dir = filepath.Join(root, tr.id)
		trials = append(trials, tr)
		// kubectl auth reconcile looks for the namespace.
		argo.Install(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+tr.id+"}}")
		slots <- struct{}{}
		running.Go(func() {
			assert.NoError(t, tr.askArgoCD(t.Context(), argo), r.name)
			assert.NoError(t, tr.askKnvet(t.Context(), knvet), r.name)
			<-slots
		})
	}
	running.Wait()
	compare(t, "written", trials[:len(trials)-len(mutants)])
	compare(t, "mutated", trials[len(trials)-len(mutants):])
}

func compare(t *testing.T, group string, trials []*trial) {
	var failed, missed, falseErrors int
	for _, tr := range trials {
		fails := tr.failure != ""
		if fails {
			failed++
		}
		if tr.expected != "" {
			assert.Equal(t, tr.expected == "fails", fails, "%s is not what it was written to be: %s", tr.name, tr.failure)
		}
		switch {
		case fails && len(tr.errors) == 0:
			missed++
			t.Logf("missed: %s\nArgo CD: %.600s", tr.name, tr.failure)
		case !fails && len(tr.errors) > 0:
			falseErrors++
			t.Errorf("false error: %s\nknvet: %v", tr.name, tr.errors)
		}
	}
	t.Logf("%d %s: Argo CD fails %d; knvet misses %d, and has %d false errors", len(trials), group, failed, missed,
		falseErrors)
	assert.LessOrEqual(t, missed, len(trials)/50, "more than 2%% of the %s cases are missed", group)
}
