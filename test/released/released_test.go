// Package released holds knvet to what users have scripted and stored with its first release.
// That release wrote the lists and the output in testdata. Never record them again.
package released

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/diag"
)

// run runs a command line, which must end with the status.
func run(t *testing.T, status int, line string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	require.Equal(t, status, cli.Run(strings.Fields(line), nil, &stdout, &stderr), "knvet %s\n%s%s", line, &stdout, &stderr)
	return stdout.Bytes()
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	require.NotEmpty(t, data)
	return data
}

func TestRulesKeepTheirIdsSeveritiesAndCodes(t *testing.T) {
	var rules []struct {
		ID, Severity, Code string
		Aliases            []string
	}
	require.NoError(t, json.Unmarshal(run(t, diag.ExitClean, "rules -o json"), &rules))
	now := map[string][]string{}
	for _, rule := range rules {
		now[rule.ID] = slices.Concat([]string{rule.ID, rule.Severity, rule.Code}, rule.Aliases)
	}
	for line := range strings.Lines(string(read(t, "testdata/rules.txt"))) {
		then := strings.Fields(line)
		require.Contains(t, now, then[0])
		leading := min(len(then), 3)
		assert.Equal(t, then[:leading], now[then[0]][:leading])
		assert.Subset(t, now[then[0]], then, "aliases may only be added")
	}
}

func TestCommandsKeepTheirFlags(t *testing.T) {
	for line := range strings.Lines(string(read(t, "testdata/flags.txt"))) {
		words := strings.Fields(line)
		var flags []string
		for _, match := range regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)`).FindAllStringSubmatch(string(run(t, diag.ExitClean, words[0]+" --help")), -1) {
			flags = append(flags, match[1:]...)
		}
		assert.Subset(t, flags, words[1:], words[0])
	}
}

// The package has a config with every setting but those that contradict it, and a snapshot of format 1.
func TestJSONKeepsItsMembersAndTheirValues(t *testing.T) {
	t.Chdir("testdata")
	var then, now any
	require.NoError(t, json.Unmarshal(read(t, "output.json"), &then))
	require.NoError(t, json.Unmarshal(run(t, diag.ExitFindings, "vet -o json shop"), &now))
	assertHolds(t, then, now, "")
}

// assertHolds lets members and aliases be added, and wording change.
func assertHolds(t *testing.T, then, now any, path string) {
	t.Helper()
	require.IsType(t, then, now, path)
	switch then := then.(type) {
	case map[string]any:
		for key, value := range then {
			assertHolds(t, value, now.(map[string]any)[key], path+"."+key)
		}
	case []any:
		if strings.HasSuffix(path, ".aliases") {
			assert.Subset(t, now, then, path)
			return
		}
		require.Len(t, now, len(then), path)
		for i, item := range then {
			assertHolds(t, item, now.([]any)[i], path+"[]")
		}
	default:
		if !strings.HasSuffix(path, ".message") && !strings.HasSuffix(path, ".help") {
			assert.Equal(t, then, now, path)
		}
	}
}

// Some of these findings have since moved to another file, field or rule.
func TestABaselineHidesWhatItHid(t *testing.T) {
	t.Chdir("testdata")
	run(t, diag.ExitFindings, "vet --fail-on warning shop moved")
	output := run(t, diag.ExitClean, "vet --fail-on warning --baseline baseline shop moved")
	assert.NotContains(t, string(output), "are gone")
}

func TestExitStatuses(t *testing.T) {
	t.Chdir("testdata")
	run(t, 0, "vet --fail-on never shop")
	run(t, 1, "vet shop")
	run(t, 2, "vet nowhere")
	run(t, 2, "vet --no-such-flag shop")
}
