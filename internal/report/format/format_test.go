package format

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
)

const hostile = " ::add-mask::a\n::error::b\r\x1b[31m\u009b\x7f\u202e ##[group] ##vso[task.complete] </x>&\"%0A,{0}[a](b)"

func written(t *testing.T, name string, findings ...diag.Finding) string {
	t.Helper()
	var out strings.Builder
	result := &diag.Result{Findings: findings, Summary: diag.Summary{Notes: []string{hostile}}}
	result.Syncs = []diag.Sync{{Name: hostile, Unchecked: hostile, Help: hostile}}
	for _, format := range Formats {
		if format.Name == name {
			require.NoError(t, format.Write(&out, result, Options{}))
		}
	}
	return out.String()
}

func hostileFinding() diag.Finding {
	return diag.Finding{
		Rule:     "invalid-name",
		Severity: diag.Error,
		Fails:    true,
		Message:  hostile,
		Help:     hostile,
		Location: diag.Location{File: hostile, Range: diag.Range{Line: 2, Column: 1}},
		Path:     diag.At(hostile), Resource: &diag.Resource{Kind: hostile, Name: hostile}, Clusters: []string{hostile},
		Related: []diag.Related{{Message: hostile, Location: diag.Location{File: hostile}}},
		Excerpt: &diag.Excerpt{Lines: []string{hostile, hostile}, End: len(hostile)},
	}
}

func TestUsersTextStaysText(t *testing.T) {
	for _, format := range Formats {
		out := written(t, format.Name, hostileFinding())
		assert.Contains(t, out, "add-mask", format.Name)
		if format.Name == "github" {
			assert.Regexp(t, `^::error title=[^:,]+,file=[^:,]+,line=2,col=1::.*\n$`, out)
			out = strings.TrimPrefix(out, "::")
		}
		assert.NotRegexp(t, `[\x00-\x09\x0b-\x1f\x7f-\x9f\x{202e}]|(?m)^\s*::|##\w*\[`, out, format.Name)
	}
}

func TestDiffKeepsOnlyTabsAndLineEnds(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteDiff(&out, []string{" \t::error::a\r", "-\x1b[2J\r##[b]"}, Options{}))
	assert.Equal(t, " \t\\x3a:error::a\r\n-\\x1b[2J\\r##\\x5bb]\n", out.String())
}

func TestJSONDecodesToTheSameText(t *testing.T) {
	var result struct{ Findings []struct{ Message string } }
	require.NoError(t, json.Unmarshal([]byte(written(t, "json", hostileFinding())), &result))
	assert.Equal(t, hostile, result.Findings[0].Message)
}

func TestJUnitNamesEachCaseOnce(t *testing.T) {
	var report junitReport
	require.NoError(t, xml.Unmarshal([]byte(written(t, "junit", hostileFinding(), hostileFinding())), &report))
	cases := report.Suites[0].Cases
	assert.Equal(t, 2, report.Failures)
	assert.NotEqual(t, cases[0].Name, cases[1].Name)
	assert.Equal(t, Sanitize(hostile), cases[0].Failure.Message)
}

func TestSARIFMeetsCodeScanning(t *testing.T) {
	t.Chdir(t.TempDir())
	run := func(findings ...diag.Finding) sarifRun {
		var log sarifLog
		require.NoError(t, json.Unmarshal([]byte(written(t, "sarif", findings...)), &log))
		return log.Runs[0]
	}
	first := diag.Finding{
		Rule:     "wrong-type",
		Location: diag.Location{File: "a:b/c d#.yaml", Range: diag.Range{Line: 3, Column: 5}},
		Path:     diag.At("env").Index(0),
		Message:  "{0} [a](b)",
	}
	moved := first
	moved.Line, moved.Path, moved.Message = 9, diag.At("env").Index(4), "reworded"
	got := run(first, moved, diag.Finding{Rule: "no-objects"})

	assert.Equal(t, "./a:b/c%20d%23.yaml", got.Results[0].Locations[0].Physical.Artifact.URI)
	assert.Contains(t, got.Results[0].Message.Text, `{{0}} \[a\](b)`)
	assert.NotEqual(t, got.Results[0].Fingerprints, got.Results[1].Fingerprints)
	assert.Equal(t, got.Results[0].Fingerprints, run(moved).Results[0].Fingerprints)
	for _, result := range got.Results {
		assert.Equal(t, result.RuleID, got.Tool.Driver.Rules[result.RuleIndex].ID)
		assert.NotEmpty(t, result.Locations[0].Physical.Artifact.URI)
		assert.Positive(t, result.Locations[0].Physical.Region.Line)
	}
	for _, rule := range got.Tool.Driver.Rules {
		assert.Regexp(t, `^.{1,1000}.{0,24}$`, rule.Full.Text, rule.ID)
		assert.NotEmpty(t, rule.Help.Text, rule.ID)
	}
}

// validateSARIF asks a library that holds the published schema, and checks what it has decoded against it.
func validateSARIF(t *testing.T, text string) error {
	t.Helper()
	var log sarif.Report
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&log); err != nil {
		return err
	}
	report, err := sarif.FromString(text)
	require.NoError(t, err)
	// It writes these even if they were absent, so they need the schema's defaults.
	run := report.Runs[0]
	run.Language, run.Tool.Driver.Language, run.NewlineSequences = "en-US", "en-US", []string{"\r\n", "\n"}
	return report.Validate()
}

func TestSARIFMeetsThePublishedSchema(t *testing.T) {
	text := written(t, "sarif", hostileFinding(), diag.Finding{Rule: "no-objects", Severity: diag.Warning})
	require.NoError(t, validateSARIF(t, text))
	require.NoError(t, validateSARIF(t, written(t, "sarif")))
	assert.Error(t, validateSARIF(t, strings.ReplaceAll(text, `"startLine": 2`, `"startLine": 0`)))
	assert.Error(t, validateSARIF(t, strings.ReplaceAll(text, `"startLine"`, `"line"`)))
}
