package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
