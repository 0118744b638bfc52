package format

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/diag"
)

func TestTheUncheckedBlockStaysShort(t *testing.T) {
	result := &diag.Result{Summary: diag.Summary{Declared: true}}
	for i := range 500 {
		why := fmt.Sprint("its chart c", i, " is not pulled")
		result.Syncs = append(result.Syncs, diag.Sync{Name: fmt.Sprint("r", i), Unchecked: why, Help: "run knvet pull"})
		result.Findings = append(result.Findings, diag.Finding{Severity: diag.Warning, Unchecked: why})
	}
	shown, lines := forPeople(result)
	assert.Empty(t, shown)
	assert.Equal(t, []string{
		"unchecked: r0: its chart c0 is not pulled",
		"unchecked: 499 more syncs, for like reasons; --output json has them",
		"  help: run knvet pull",
	}, lines)

	for i := range result.Syncs {
		result.Syncs[i].Help = fmt.Sprint("cure ", i)
	}
	_, lines = forPeople(result)
	assert.Len(t, lines, 2*mostHelps+1)
}

func TestOnlyWarningsThatTheBlockCountsAreSummedUp(t *testing.T) {
	result := &diag.Result{
		Syncs: []diag.Sync{{Name: "a", Unchecked: "why"}},
		Findings: []diag.Finding{
			{Severity: diag.Warning, Unchecked: "why"},
			{Severity: diag.Warning, Unchecked: "why", Fails: true},
			{Severity: diag.Warning, Unchecked: "why", OfChange: true},
			{Severity: diag.Error, Unchecked: "why"},
			{Severity: diag.Warning, Unchecked: "another"},
			{Severity: diag.Warning},
		},
	}
	shown, _ := forPeople(result)
	assert.Equal(t, result.Findings[1:], shown)
}

func TestTheGuessedFleetIsYAMLWhateverItsPaths(t *testing.T) {
	var syncs []diag.Sync
	for _, dir := range []string{"a/prod", "b/prod", "c/no", "d/x: #y\n##[z]"} {
		syncs = append(syncs, diag.Sync{Path: dir, Cluster: dir, Guessed: true})
	}
	var out strings.Builder
	require.NoError(t, WriteFleet(&out, GuessedFleet(syncs, "."), ".", Options{}))
	var config struct{ Spec struct{ Fleet []FleetEntry } }
	require.NoError(t, yaml.Unmarshal([]byte(out.String()), &config))
	assert.Equal(t, []FleetEntry{
		{"a/prod", []FleetSync{{"a/prod"}}},
		{"b/prod", []FleetSync{{"b/prod"}}},
		{"no", []FleetSync{{"c/no"}}},
		{"x: #y\n##[z]", []FleetSync{{"d/x: #y\n##[z]"}}},
	}, config.Spec.Fleet)
	assert.NotContains(t, out.String(), "##[")
	assert.Nil(t, GuessedFleet(syncs[:1], "."))
}
