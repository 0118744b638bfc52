package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/test/gitrepo"
)

// The commands of the CI recipes run in a clone like a runner's: on a detached head, with no branch of its own.
func TestTheRecipesForPullRequests(t *testing.T) {
	gitHubCommand := regexp.MustCompile(`knvet vet .*GITHUB_BASE_REF.*`).FindString(ciPage)
	commands := []string{gitHubCommand, gitLabScript(t)}

	const manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: m, namespace: shop}\nimmutable: true\ndata: {mode: %s}\n"
	gitrepo.Enter(t, map[string]string{"shop/map.yaml": fmt.Sprintf(manifest, "fast")})
	base, err := os.ReadFile(".git/refs/heads/main")
	require.NoError(t, err)
	gitrepo.Git(t, "switch", "--quiet", "--create", "change")
	gitrepo.Write(t, map[string]string{"shop/map.yaml": fmt.Sprintf(manifest, "safe")})
	gitrepo.Commit(t)

	for i, report := range []string{"../summary", "knvet.xml"} {
		clone := filepath.Join(t.TempDir(), "clone")
		gitrepo.Git(t, "clone", "--quiet", ".", clone)
		gitrepo.Git(t, "-C", clone, "switch", "--quiet", "--detach")
		// TestMain has put knvet on PATH.
		job := exec.CommandContext(t.Context(), "sh", "-c", commands[i])
		job.Dir, job.Env = clone, append(os.Environ(),
			"GITHUB_BASE_REF=main", "GITHUB_STEP_SUMMARY=../summary", "CI_MERGE_REQUEST_DIFF_BASE_SHA="+strings.TrimSpace(string(base)))
		output, err := job.CombinedOutput()
		require.EqualError(t, err, "exit status 1", "%s", output)
		written, err := os.ReadFile(filepath.Join(clone, report))
		require.NoError(t, err)
		assert.Contains(t, string(written), "data.mode would change")
	}
}

// A merged-results pipeline checks a merge of the request with a target branch that has moved on.
func TestGitLabsRecipeDoesNotBlameARequestForItsTarget(t *testing.T) {
	const manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: shop}\n"
	gitrepo.Enter(t, map[string]string{"shop/map.yaml": fmt.Sprintf(manifest, "sound")})
	gitrepo.Git(t, "branch", "start")
	gitrepo.Write(t, map[string]string{"shop/map.yaml": fmt.Sprintf(manifest, "Faulty")})
	gitrepo.Commit(t)
	gitrepo.Git(t, "switch", "--quiet", "--detach", "start")
	require.NoError(t, os.WriteFile("README", nil, 0o644))
	gitrepo.Commit(t)
	gitrepo.Git(t, "merge", "--quiet", "--no-edit", "main")

	for target, passes := range map[string]bool{"main": true, "": false} {
		job := exec.CommandContext(t.Context(), "sh", "-c", gitLabScript(t))
		job.Env = append(os.Environ(),
			"CI_MERGE_REQUEST_DIFF_BASE_SHA=start", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA="+target)
		output, err := job.CombinedOutput()
		assert.Equal(t, passes, err == nil, "%s", output)
	}
}

//go:embed docs/ci.md
var ciPage string

// gitLabScript returns the job's commands, which keep their cache in the checkout.
func gitLabScript(t *testing.T) string {
	t.Helper()
	var jobs map[string]struct {
		Variables map[string]string
		Script    []string
	}
	recipe := regexp.MustCompile("(?s)\nknvet:\n.*?\n```").FindString(ciPage)
	require.NoError(t, yaml.Unmarshal([]byte(strings.TrimSuffix(recipe, "```")), &jobs))
	job := jobs["knvet"]
	require.NotEmpty(t, job.Script)
	setup := []string{"set -e", "CI_PROJECT_DIR=$PWD", "export KNVET_CACHE=" + job.Variables["KNVET_CACHE"]}
	return strings.Join(append(setup, job.Script...), "\n")
}

// pre-commit skips a hook if none of the files that remain matches its pattern.
func TestTheHooksRunForEveryCommit(t *testing.T) {
	data, err := os.ReadFile(".pre-commit-hooks.yaml")
	require.NoError(t, err)
	var hooks []struct {
		AlwaysRun bool `json:"always_run"`
	}
	require.NoError(t, yaml.Unmarshal(data, &hooks))
	require.NotEmpty(t, hooks)
	for _, hook := range hooks {
		assert.True(t, hook.AlwaysRun)
	}
}
