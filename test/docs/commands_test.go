package docs

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/test/fakecluster"
	"github.com/knvet/knvet/test/gitrepo"
)

// notRun holds the commands of the manual that this test cannot run, each with the reason.
var notRun = map[string]string{
	"crds pull": "it fetches from public repositories; its scripts run it against local ones",
}

var (
	blocks   = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	commands = regexp.MustCompile(`(?m)^ *(?:\$ )?(?:bin/)?knvet ([^#\n]*)`)
)

// Every line of a code block that starts with knvet is run, or listed in notRun. The README's run at the top, and the
// others among the examples. A console block is one command and its whole output.
func TestCommandsRunAsShown(t *testing.T) {
	cluster := fakecluster.Cluster{Objects: []string{"{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"}}
	t.Setenv("KUBECONFIG", cluster.Start(t))
	t.Setenv("KNVET_CACHE", t.TempDir())
	seen := map[string]bool{}
	texts := pages(t)
	// Its commands depend on each other, so it has a test of its own.
	delete(texts, tutorial)
	for name, text := range texts {
		t.Run(name, func(t *testing.T) {
			enterExamples(t, name)
			for _, block := range blocks.FindAllStringSubmatch(text, -1) {
				for _, command := range commands.FindAllStringSubmatch(block[2], -1) {
					line := strings.TrimSpace(command[1])
					seen[line] = true
					if reason, listed := notRun[line]; listed {
						t.Logf("not run: knvet %s: %s", line, reason)
						continue
					}
					output := run(t, line)
					if block[1] == "console" {
						assert.Equal(t, block[2], command[0]+"\n"+output)
					}
				}
			}
		})
	}
	assert.Greater(t, len(seen), 30)
	for line := range notRun {
		assert.True(t, seen[line], "the manual no longer has knvet %s", line)
	}
}

// enterExamples makes a copy of the examples the working directory.
func enterExamples(t *testing.T, page string) {
	t.Helper()
	top := t.TempDir()
	examples := filepath.Join(top, "testdata/examples")
	require.NoError(t, os.CopyFS(examples, os.DirFS("testdata/examples")))
	if page != "README.md" {
		top = examples
	}
	t.Chdir(top)
}

// run returns what a command prints. One with --base runs in a checkout that has the branches of a clone.
func run(t *testing.T, line string) string {
	t.Helper()
	if _, err := os.Stat(".git"); err != nil && strings.Contains(line, "--base") {
		gitrepo.Init(t, ".")
		gitrepo.Git(t, "update-ref", "refs/remotes/origin/main", "main")
	}
	var stdout, stderr bytes.Buffer
	status := cli.Run(strings.Fields(line), strings.NewReader(""), &stdout, &stderr)
	assert.Less(t, status, diag.ExitCannotRun, "knvet %s: %s", line, &stderr)
	assert.NotZero(t, stdout.Len()+stderr.Len(), "knvet %s prints nothing", line)
	return stdout.String()
}
