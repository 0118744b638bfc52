package rules_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/gke"
	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/diag"
)

type reported struct {
	Rule          diag.RuleID
	Message, Help string
	Code          diag.Code
	Aliases       []diag.Code
	Severity      diag.Severity
	Blocks        diag.Blocks
	File, Field   string
	Line, Column  int
}

// String leaves out the wording.
func (f reported) String() string {
	text := fmt.Sprintf("%s %s:%d:%d %s %s %s %s", f.Rule, f.File, f.Line, f.Column, f.Field, f.Severity, f.Blocks, f.Code)
	for _, alias := range f.Aliases {
		text += " " + string(alias)
	}
	return strings.Join(strings.Fields(text), " ") + "\n"
}

var update = flag.Bool("update", false, "rewrite "+pinnedFile)

// pinnedFile has the place, severity, reach and codes of each example's findings.
const pinnedFile = "testdata/findings.txt"

// vetExample writes the files and checks them. What an example cannot
// show is spelt out: "NAME (UTF-16)", "NAME (UTF-8 with BOM)" and "(N KiB of text)".
func vetExample(t *testing.T, args string, files map[string]string) []reported {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		text = regexp.MustCompile(`\(\d+ KiB of text\)`).ReplaceAllStringFunc(text, func(size string) string {
			kib, _ := strconv.Atoi(strings.Fields(size[1:])[0])
			return strings.Repeat("x", kib<<10)
		})
		name, marked := strings.CutSuffix(name, " (UTF-8 with BOM)")
		if marked {
			text = "\ufeff" + text
		}
		name, wide := strings.CutSuffix(name, " (UTF-16)")
		if wide {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	var stdout, stderr bytes.Buffer
	status := cli.Run(append([]string{"vet", "-o", "json"}, strings.Fields(args)...), nil, &stdout, &stderr)
	require.Less(t, status, diag.ExitCannotRun, stderr.String())
	var result struct{ Findings []reported }
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &result))
	return result.Findings
}

// TestExamples holds each rule to its example: it fires on the fault as pinnedFile says, it is what
// makes that finding, and it stays silent on the repair, which is a near miss.
func TestExamples(t *testing.T) {
	data, err := os.ReadFile(pinnedFile)
	require.NoError(t, err)
	pinned := map[diag.RuleID]string{}
	for line := range strings.Lines(string(data)) {
		id, _, _ := strings.Cut(line, " ")
		pinned[diag.RuleID(id)] += line
	}
	var all strings.Builder
	for _, rule := range analysis.All() {
		if rule.ID == analysis.InternalFault {
			continue // No known input causes one; package engine tests it with a panic of its own.
		}
		t.Run(string(rule.ID), func(t *testing.T) {
			require.NotEmpty(t, rule.Example.Diff)
			faulty := findingsOf(t, rule, rule.Example.Bad())
			assert.NotEmpty(t, faulty, "the faulty example has no finding")
			var lines string
			for _, f := range faulty {
				lines += f.String()
				assert.Equal(t, rule.ID, f.Rule, "one fault is one finding, but there is also: %s", f.Message)
				assert.NotEmpty(t, f.Help, "a finding says what to do")
			}
			if *update {
				pinned[rule.ID] = lines
			}
			assert.Equal(t, pinned[rule.ID], lines, "if the change is meant, run go test ./rules -update")
			assert.True(t, shareALine(rule.Example.Bad(), rule.Example.Repaired()), "the repair is no near miss")
			assert.Empty(t, findingsOf(t, rule, rule.Example.Repaired()), "the repaired example")
			if check := rule.Check; check != nil {
				rule.Check = nil
				defer func() { rule.Check = check }()
				assert.NotEqual(t, faulty, findingsOf(t, rule, rule.Example.Bad()), "the example passes with the rule turned off")
			}
		})
		all.WriteString(pinned[rule.ID])
	}
	if *update {
		require.NoError(t, os.WriteFile(pinnedFile, []byte(all.String()), 0o644))
	}
}

func shareALine(bad, repaired map[string]string) bool {
	kept := strings.Join(slices.Collect(maps.Values(repaired)), "")
	for _, text := range bad {
		for line := range strings.Lines(text) {
			if strings.Contains(kept, line) {
				return true
			}
		}
	}
	return false
}

// findingsOf leaves out, for a GKE advisory, the other warnings that any build of GKE or any custom kind brings.
func findingsOf(t *testing.T, rule *analysis.Rule, files map[string]string) []reported {
	t.Helper()
	return slices.DeleteFunc(vetExample(t, rule.Example.Args, files), func(f reported) bool {
		return strings.HasPrefix(string(rule.ID), gke.RulePrefix) && f.Rule != rule.ID && f.Severity == diag.Warning
	})
}

func TestRulesAreWellFormed(t *testing.T) {
	ids := map[diag.RuleID]bool{}
	for _, rule := range analysis.All() {
		assert.Regexp(t, `^[a-z][a-z0-9]*(-[a-z0-9]+)+$`, rule.ID)
		assert.False(t, ids[rule.ID], "%s is registered twice", rule.ID)
		ids[rule.ID] = true
		assert.Contains(t, []diag.Severity{diag.Error, diag.Warning}, rule.Severity, rule.ID)
		if rule.Severity == diag.Error {
			assert.NotEmpty(t, rule.Blocks, "%s must say what its errors block", rule.ID)
		}
		assert.Regexp(t, `^[^\n]+\.\n\n\S`, rule.Doc, "%s needs a summary line and a paragraph", rule.ID)
		for _, code := range rule.Codes() {
			assert.Regexp(t, `^KNV\d{4}$`, code, rule.ID)
		}
	}
}
