package format

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
)

func named(name string) Format {
	return Formats[slices.IndexFunc(Formats, func(f Format) bool { return f.Name == name })]
}

// errorLast returns many warnings and then one error.
func errorLast(warnings int) *diag.Result {
	result := &diag.Result{}
	for i := range warnings {
		result.Findings = append(result.Findings, diag.Finding{
			Rule:     "unknown-kind",
			Severity: diag.Warning,
			Location: diag.Location{File: fmt.Sprint(i, ".yaml")},
			Message:  "minor",
		})
	}
	result.Findings = append(result.Findings, diag.Finding{
		Rule: "wrong-type", Severity: diag.Error, Location: diag.Location{File: "z.yaml"}, Message: "grave",
	})
	result.Recount()
	return result
}

func output(t *testing.T, name string, result *diag.Result) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, named(name).Write(&out, result, Options{}))
	return out.String()
}

func TestErrorsSurviveTheLimitOnAnnotations(t *testing.T) {
	lines := strings.Split(output(t, "github", errorLast(60)), "\n")
	assert.Regexp(t, "^::notice .*1 error and 60 warnings", lines[0])
	assert.Regexp(t, "^::error .*grave", lines[1])
	assert.Len(t, lines, 63)
	assert.NotContains(t, output(t, "github", errorLast(mostAnnotations)), "::notice")

	long := errorLast(0)
	long.Findings[0].Message, long.Findings[0].Help = strings.Repeat("x", 5000), "the cure"
	assert.Less(t, strings.Index(output(t, "github", long), "the cure"), 4000)
}

func TestErrorsSurviveTheLimitsOnSARIF(t *testing.T) {
	large, random := errorLast(400), rand.NewChaCha8([32]byte{})
	for i := range 400 {
		noise := make([]byte, 26_000)
		_, _ = random.Read(noise)
		large.Findings[i].Message = fmt.Sprintf("%x", noise)
	}
	for kept, result := range map[int]*diag.Result{mostResults: errorLast(mostResults), 200: large} {
		var log sarifLog
		require.NoError(t, json.Unmarshal([]byte(output(t, "sarif", result)), &log))
		run := log.Runs[0]
		assert.Len(t, run.Results, kept)
		assert.Equal(t, diag.Error, run.Results[0].Level)
		assert.Contains(t, run.Invocations[0].Notifications[0].Message.Text, fmt.Sprintf("%d of %d findings", kept, len(result.Findings)))
		assert.Equal(t, run.Invocations[0].Notifications[0].Message.Text, result.Summary.Notes[0])
	}
}

func TestACommentFitsAndSaysWhatItCut(t *testing.T) {
	result := errorLast(3000)
	for i := range 3000 {
		result.Changes = append(result.Changes, diag.Change{Action: diag.Create, Resource: diag.Resource{Kind: "Role", Name: fmt.Sprint("r", i)}, Cluster: "dev"})
	}
	result.Changes = append(result.Changes, diag.Change{Action: diag.Delete, Resource: diag.Resource{Kind: "Namespace", Name: "shop"}, Sync: "apps", Cluster: "prod"})
	out := output(t, "markdown", result)
	assert.LessOrEqual(t, len(out), 65_536)
	assert.Less(t, strings.Index(out, "grave"), strings.Index(out, "minor"))
	assert.Contains(t, out, "- Cluster `prod`: 1 deleted\n  - delete `Namespace shop` by `apps`\n")
	assert.Contains(t, out, "- Cluster `dev`: 3000 created\n")
	assert.Contains(t, out, "```\n\n</details>\n")
	// The heading of the other cluster, its one change and the empty line before them are cut too.
	warnings, lines := 3000-strings.Count(out, "minor"), 3003-strings.Count(out, "+ create ")
	assert.Contains(t, out, fmt.Sprintf("Left out to fit a comment:** %d warnings, %d lines of the diff", warnings, lines))
}

func TestACommentKeepsTextInCode(t *testing.T) {
	const text = "``` @all <img src=x> [a](b)\n/merge `"
	result := &diag.Result{
		Findings: []diag.Finding{{Rule: "wrong-type", Severity: diag.Error, Message: text}},
		Changes:  []diag.Change{{Action: diag.Create, Resource: diag.Resource{Kind: "Role", Name: text}, Sync: "a`b"}},
	}
	out := output(t, "markdown", result)
	assert.Contains(t, out, "  ````text\n  ``` @all <img src=x> [a](b)\\n/merge `\n  more: knvet explain wrong-type\n  ````\n")
	assert.Contains(t, out, "create ```` Role ``` @all <img src=x> [a](b)\\n/merge ` ```` by `` a`b ``\n")
}

func TestAFailureIsAValidReport(t *testing.T) {
	failure := func(name string) []byte {
		var out strings.Builder
		require.NoError(t, named(name).WriteFailure(&out, errors.New("no such path"+hostile), Options{}))
		return []byte(out.String())
	}
	var log sarifLog
	require.NoError(t, json.Unmarshal(failure("sarif"), &log))
	assert.False(t, log.Runs[0].Invocations[0].Successful)
	assert.Contains(t, log.Runs[0].Invocations[0].Notifications[0].Message.Text, "no such path")
	require.NoError(t, validateSARIF(t, string(failure("sarif"))))

	var report junitReport
	require.NoError(t, xml.Unmarshal(failure("junit"), &report))
	assert.Equal(t, 1, report.Errors)
	assert.Contains(t, report.Suites[0].Cases[0].Error.Message, "no such path")

	assert.Regexp(t, "^::error title=knvet::.*no such path.*\n$", string(failure("github")))
	assert.Contains(t, string(failure("markdown")), "no such path")
	assert.Empty(t, failure("json"))
}
