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

// Env keeps git from the machine's configuration.
var Env = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
}

// Enter makes a checkout the working directory, with the files committed on main.
func Enter(t testing.TB, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	Write(t, files)
	Init(t, ".")
}

// Init makes a checkout of a directory, with its files committed on main.
func Init(t testing.TB, dir string) {
	t.Helper()
	Git(t, "-C", dir, "init", "--quiet", "--initial-branch=main")
	Git(t, "-C", dir, "add", "--all")
	Git(t, "-C", dir, "commit", "--quiet", "--allow-empty", "--message=base")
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
	command := exec.Command("git", args...)
	command.Env = append(os.Environ(), Env...)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
}
