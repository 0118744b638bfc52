// Package input tests the whole product on input that a script cannot spell:
// other encodings, odd files, limits, and seeded random packages.
package input

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/diag"
)

type reported struct {
	Rule, Severity, Message, Help, File, Field string
	Line, Column                               int
	Resource                                   diag.Resource
}

func run(stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = cli.Run(args, strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

// enter makes a directory of the files the working directory.
func enter(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

func vet(t *testing.T, args ...string) []reported {
	t.Helper()
	status, stdout, stderr := run("", append([]string{"vet", "-o", "json"}, args...)...)
	require.Less(t, status, diag.ExitCannotRun, stderr+stdout)
	var result struct{ Findings []reported }
	require.NoError(t, json.Unmarshal([]byte(stdout), &result))
	return result.Findings
}
