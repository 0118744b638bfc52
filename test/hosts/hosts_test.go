// Package hosts_test runs knvet under the real kpt and kustomize, built from
// the modules in tools/, on the examples that the docs show.
package hosts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
)

const (
	repository = "../.."
	examples   = "testdata/examples"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"knvet": func() { os.Exit(cli.Main()) }})
}

// Each script starts in what looks like a clone after make build: it holds
// bin/knvet and a copy of the examples.
func TestHosts(t *testing.T) {
	root, err := filepath.Abs(repository)
	require.NoError(t, err)
	knvet, err := exec.LookPath("knvet")
	require.NoError(t, err)
	programs := map[string]string{
		"knvet":     knvet,
		"kpt":       buildHost(t, root, "kpt"),
		"kustomize": buildHost(t, root, "kustomize"),
	}

	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"checkout":  checkout,
			"replace":   replace,
			"unchanged": unchanged,
			"pod":       pod,
		},
		Setup: func(env *testscript.Env) error {
			bin := filepath.Join(env.WorkDir, "bin")
			if err := os.Mkdir(bin, 0o755); err != nil {
				return err
			}
			for name, program := range programs {
				if err := os.Symlink(program, filepath.Join(bin, name)); err != nil {
					return err
				}
			}
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("REPO", root)
			return os.CopyFS(filepath.Join(env.WorkDir, examples), os.DirFS(filepath.Join(root, examples)))
		},
	})
}

// buildHost brings bin/NAME up to date, as the Makefile does, and returns its path.
func buildHost(t *testing.T, root, name string) string {
	t.Helper()
	program := filepath.Join(root, "bin", name)
	output, err := exec.CommandContext(t.Context(),
		"go", "build", "-C", filepath.Join(root, "tools", name), "-o", program, "tool").CombinedOutput()
	require.NoError(t, err, "building %s: %s", name, output)
	return program
}

// replace FILE OLD NEW edits a file that must hold OLD.
func replace(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 3 {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o644))
}

// unchanged DIR wants DIR to be, byte for byte, what it is in the repository.
func unchanged(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: unchanged DIR")
	}
	ts.Check(ts.Exec("git", "diff", "--no-index", "--exit-code", filepath.Join(ts.Getenv("REPO"), args[0]), args[0]))
}

// checkout DIR copies the repository's files, less what is built, into DIR.
func checkout(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: checkout DIR")
	}
	root, to := ts.Getenv("REPO"), ts.MkAbs(args[0])
	ts.Check(filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		name := strings.TrimPrefix(path, root)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "/.git" || name == "/bin" || name == "/dist"):
			return filepath.SkipDir
		case entry.IsDir():
			return os.MkdirAll(to+name, 0o755)
		case name == "/.git" || !entry.Type().IsRegular():
			return nil
		}
		return os.WriteFile(to+name, []byte(ts.ReadFile(path)), 0o644)
	}))
}
