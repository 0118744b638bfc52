package baseline

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
)

func TestWhatABaselineHides(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.yaml"), nil, 0o644))
	old := diag.Finding{
		Rule:     "unknown-kind",
		Severity: diag.Warning,
		Location: diag.Location{File: filepath.Join(dir, "a.yaml")},
		Message:  "old words",
		Resource: &diag.Resource{APIVersion: "example.com/v1", Kind: "Widget", Name: "a"},
	}
	with := func(f diag.Finding, change func(*diag.Finding)) diag.Finding {
		change(&f)
		return f
	}
	renamed := func(f *diag.Finding) {
		f.Resource = &diag.Resource{APIVersion: "example.com/v1", Kind: "Widget", Name: "b"}
	}
	asError := with(old, func(f *diag.Finding) { f.Severity = diag.Error })
	grouped := with(old, func(f *diag.Finding) { f.Group = "example.com" })
	crash := with(old, func(f *diag.Finding) { f.Rule = analysis.InternalFault })
	for name, c := range map[string]struct {
		recorded, found diag.Finding
		hidden          int
	}{
		"reworded": {old, with(old, func(f *diag.Finding) { f.Message, f.Help, f.Line = "new words", "new help", 7 }), 1},
		"another version": {old, with(old, func(f *diag.Finding) {
			f.Resource = &diag.Resource{APIVersion: "example.com/v2", Kind: "Widget", Name: "a"}
		}), 1},
		"another object":              {old, with(old, renamed), 0},
		"another first of a group":    {grouped, with(grouped, renamed), 1},
		"a group that was not stored": {old, with(grouped, renamed), 1},
		"another group": {grouped, with(with(grouped, renamed),
			func(f *diag.Finding) { f.Group = "example.org" }), 0},
		"now placed in a patch": {old, with(old,
			func(f *diag.Finding) { f.Source, f.File = f.File, filepath.Join(dir, "patch.yaml") }), 1},
		"in another file too":      {old, with(old, func(f *diag.Finding) { f.File = filepath.Join(dir, "b.yaml") }), 0},
		"a key that is now hidden": {old, with(old, func(f *diag.Finding) { f.Path = diag.At("data", "(hidden)") }), 1},
		"now an error":             {old, asError, 0},
		"now a warning":            {asError, old, 1},
		"internal fault":           {crash, crash, 0},
	} {
		result := &diag.Result{Findings: []diag.Finding{c.found}}
		New(filepath.Join(dir, ".knvet-baseline"), []diag.Finding{c.recorded}).Hide(result, []string{dir})
		assert.Equal(t, c.hidden, result.Summary.Baselined, name)
		assert.Len(t, result.Findings, 1-c.hidden, name)
	}
}
