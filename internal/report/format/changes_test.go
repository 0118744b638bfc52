package format

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/internal/diag"
)

func changeOf(action diag.ChangeAction, name string, fields ...diag.FieldChange) diag.Change {
	return diag.Change{Action: action, Resource: diag.Resource{Kind: "Job", Name: name}, Sync: "a", Fields: fields}
}

func TestAReplacedHookIsNoiseAndASelectorIsNot(t *testing.T) {
	label := diag.FieldChange{Path: diag.AtLabels.Key("helm.sh/chart"), Old: "a-1", New: "a-2"}
	selector := label
	selector.Path = diag.At("spec", "selector", "matchLabels", "helm.sh/chart")
	assert.Equal(t, []string{
		"@@ a @@", "~ update Job b", "~ update Job c", "  in each of these 2:",
		"    spec.selector.matchLabels[helm.sh/chart]", "-     a-1", "+     a-2",
		"~ version labels and checksums of 2 objects: helm.sh/chart a-1 → a-2; that alone replaces Job hook",
	}, changeLines(&diag.Result{Changes: []diag.Change{
		changeOf(diag.Replace, "hook", label), changeOf(diag.Update, "b", selector, label),
		changeOf(diag.Update, "c", selector),
	}}))
}

func TestALongLineShowsWhatChanges(t *testing.T) {
	padding := strings.Repeat("x", 1000)
	context := padding[:valueContext]
	assert.Equal(t, []string{"-     …" + context + "é" + context + "…", "+     …" + context + "b" + context + "…"},
		valueLines(padding+"é"+padding, padding+"b"+padding))

	lines := valueLines(`{"a":"`+padding+`","b":1}`, `{"a":"`+padding+`","b":2}`)
	assert.Subset(t, lines, []string{`-       "b": 1`, `+       "b": 2`})

	long := fieldLines(diag.FieldChange{Path: diag.At("a"), Old: "", New: strings.Repeat("a\n", mostValueLines+7)})
	assert.Contains(t, long[len(long)-1], "7 more lines")
}

func TestADiffIsInColourOnlyIfAsked(t *testing.T) {
	result := &diag.Result{Changes: []diag.Change{changeOf(diag.Delete, "a")}}
	for colour, want := range map[bool]string{true: "\n\x1b[31m- delete Job a\x1b[0m\n", false: "\n- delete Job a\n"} {
		var out strings.Builder
		assert.NoError(t, WriteChanges(&out, result, Options{Colour: colour}))
		assert.Contains(t, out.String(), want)
	}
}
