package checkout

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/test/gitrepo"
)

func runGit(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", args...)
	command.Env = append(os.Environ(), gitrepo.Env...)
	output, err := command.Output()
	require.NoError(t, err, "git %v", args)
	return string(output)
}

func walk(t *testing.T, files workspace.FS, dir string) (names []string) {
	t.Helper()
	entries, err := files.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		switch name := filepath.Join(dir, entry.Name()); {
		case entry.Name() == ".git":
		case entry.IsDir():
			names = append(names, walk(t, files, name)...)
		default:
			names = append(names, filepath.ToSlash(name))
		}
	}
	return names
}

var longName = "apps/" + strings.Repeat("long", 40) + ".log"

func enterCheckout(t *testing.T, initOptions ...string) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Chdir(t.TempDir())
	runGit(t, append([]string{"init"}, initOptions...)...)
	files := map[string]string{
		".gitignore":        "# built\r\n*.log\r\n/dump\nvendor/\n!keep.log\n",
		"apps/.gitignore":   "local-*\n!again.log\n",
		".git/info/exclude": "notes.yaml\n",
	}
	for name := range strings.FieldsSeq(`a.yaml notes.yaml x.log keep.log dump/pods.json apps/dump/a.yaml apps/again.log
		apps/local-a.yaml local-b.yaml vendor/forced.yaml vendor/other.yaml vendor/keep.log planned.log ` + longName) {
		files[name] = ""
	}
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	runGit(t, "add", "--force", "a.yaml", "vendor/forced.yaml", longName)
}

func keepNone(string) bool { return false }

func TestListsWhatGitLists(t *testing.T) {
	for name, test := range map[string]struct{ init, then []string }{
		"version 2": {then: []string{"update-index", "--index-version", "2"}},
		"version 3": {then: []string{"add", "--force", "--intent-to-add", "planned.log"}},
		"version 4": {then: []string{"update-index", "--index-version", "4"}},
		"SHA-256":   {init: []string{"--object-format=sha256"}, then: []string{"status"}},
	} {
		t.Run(name, func(t *testing.T) {
			enterCheckout(t, test.init...)
			runGit(t, test.then...)
			want := strings.Fields(runGit(t, "ls-files", "--cached", "--others", "--exclude-standard"))
			assert.Contains(t, want, longName)
			assert.ElementsMatch(t, want, walk(t, WithoutIgnored(workspace.Disk{}, keepNone), "."))
		})
	}
}

func TestAnIndexThatIsNotUnderstoodHidesNothing(t *testing.T) {
	enterCheckout(t)
	all := walk(t, workspace.Disk{}, ".")
	whole, err := os.ReadFile(".git/index")
	require.NoError(t, err)

	runGit(t, "update-index", "--split-index")
	assert.Equal(t, all, walk(t, WithoutIgnored(workspace.Disk{}, keepNone), "."))

	for _, length := range []int{0, 11, 12, 60, 80, 200} {
		require.NoError(t, os.WriteFile(".git/index", whole[:length], 0o644))
		assert.Equal(t, all, walk(t, WithoutIgnored(workspace.Disk{}, keepNone), "."), length)
	}
}

func TestWhatIsAskedForIsListed(t *testing.T) {
	enterCheckout(t)
	files := WithoutIgnored(workspace.Disk{}, func(path string) bool { return filepath.Base(path) == "x.log" })
	assert.Contains(t, walk(t, files, "."), "x.log")
	assert.Equal(t, []string{"dump/pods.json"}, walk(t, files, "dump"))
}
