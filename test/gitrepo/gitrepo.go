// Package gitrepo makes Git checkouts for tests.
package gitrepo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Env keeps git from the configuration of the machine, and of a hook that runs the tests.
var Env = map[string]string{
	"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
	"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com", "GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
}

// Enter makes a checkout the working directory, with the files committed on main.
func Enter(t testing.TB, files map[string]string) {
	t.Helper()
	for name, value := range Env {
		t.Setenv(name, value)
	}
	t.Chdir(t.TempDir())
	Git(t, "init", "--quiet", "--initial-branch=main")
	Write(t, files)
	Commit(t)
}

// Write makes the working tree hold just the files. A text that starts with "-> " makes a link.
func Write(t testing.TB, files map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	for _, entry := range entries {
		if entry.Name() != ".git" {
			require.NoError(t, os.RemoveAll(entry.Name()))
		}
	}
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			require.NoError(t, os.Symlink(target, name))
		} else {
			require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
		}
	}
}

// Commit commits the whole working tree.
func Commit(t testing.TB) {
	t.Helper()
	Git(t, "add", "--all")
	Git(t, "commit", "--quiet", "--allow-empty", "--message=change")
}

// Git runs git in the working directory.
func Git(t testing.TB, args ...string) {
	t.Helper()
	output, err := exec.Command("git", args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}
