package kyverno_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/diag"
)

// denial matches an object of denied.yaml, after a comment that gives the field to blame.
var denial = regexp.MustCompile(`(?m)^# ?(.*)\n.*?name: ([\w-]+)`)

// The conformance tests hold the same archives to Kyverno's own command.
func TestDeniesTheObjectsOfOneFileAtTheirFields(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			require.NoError(t, err)
			dir := t.TempDir()
			require.NoError(t, txtar.Write(archive, dir))
			want := map[string]string{}
			for _, found := range denial.FindAllSubmatch(archive.Files[1].Data, -1) {
				want[string(found[2])] = string(found[1])
			}

			var stdout, stderr bytes.Buffer
			args := []string{"vet", "--no-cache", "--applier", "server", "--unknown-kinds", "ignore", "-o", "json", dir}
			require.Equal(t, 1, cli.Run(args, nil, &stdout, &stderr), stderr.String())
			var report struct {
				Findings []struct {
					Rule, Field, Message string
					Severity             diag.Severity
					Resource             diag.Resource
				}
			}
			require.NoError(t, json.Unmarshal(stdout.Bytes(), &report))
			got := map[string]string{}
			for _, f := range report.Findings {
				assert.Equal(t, "kyverno-policy", f.Rule, f.Message)
				assert.Equal(t, diag.Error, f.Severity, f.Message)
				got[f.Resource.Name] = f.Field
			}
			assert.Equal(t, want, got)
			assert.Len(t, report.Findings, len(want), "one fault is one finding")
		})
	}
}
