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
	page, err := os.ReadFile("docs/pull-requests.md")
	require.NoError(t, err)
	commands := regexp.MustCompile(`(?m)^ +- (?:run: )?(knvet .*)$`).FindAllStringSubmatch(string(page), -1)
	require.Len(t, commands, 2)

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
		job := exec.CommandContext(t.Context(), "sh", "-c", commands[i][1])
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
		job := exec.CommandContext(t.Context(), "sh", "-c", gitLabCommand.FindString(pullRequestsPage))
		job.Env = append(os.Environ(),
			"CI_MERGE_REQUEST_DIFF_BASE_SHA=start", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA="+target)
		output, err := job.CombinedOutput()
		assert.Equal(t, passes, err == nil, "%s", output)
	}
}

//go:embed docs/pull-requests.md
var pullRequestsPage string

var gitLabCommand = regexp.MustCompile(`knvet vet .*CI_MERGE_REQUEST.*`)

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
