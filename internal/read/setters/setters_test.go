package setters_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/setters"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

const kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: shop\n"

func withSetters(entry string) string {
	return "pipeline:\n  mutators:\n  - {image: 'apply-setters@sha256:00', " + entry + "}\n"
}

var options = manifest.ParseOptions{Dialect: tree.YAML12}

// renderFiles takes names and texts in turn.
func renderFiles(t *testing.T, files ...string) (*render.Output, error) {
	t.Helper()
	var documents []*manifest.Document
	for pair := range slices.Chunk(files, 2) {
		documents = append(documents, (&manifest.File{Name: pair[0], Path: pair[0], Data: []byte(pair[1])}).Documents()...)
	}
	documents, err := manifest.ParseAll(t.Context(), documents, options)
	require.NoError(t, err)
	return setters.Renderer{Documents: documents}.Render(t.Context(), render.Env{Files: workspace.Disk{}})
}

// rendered returns the field x of the last file, and the rules of the warnings.
func rendered(t *testing.T, files ...string) (value any, rules []diag.RuleID) {
	t.Helper()
	output, err := renderFiles(t, files...)
	require.NoError(t, err)
	for _, warning := range output.Warnings {
		rules = append(rules, warning.Rule)
	}
	return output.Documents[len(output.Documents)-1].Parse(options).Objects[0].Tree().Get("x").Plain(), rules
}

const object = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: blue}\n"

func TestFieldsAreSetAsByApplySetters(t *testing.T) {
	const stale, undefined, failing = setters.Stale, setters.Undefined, setters.Failing
	for _, c := range []struct {
		name, field string
		want        any
		rules       []diag.RuleID
	}{
		{"rendered", "x: web # kpt-set: ${name}", "web", nil},
		{"CRLF", "x: old # kpt-set: ${name}\r", "web", []diag.RuleID{stale}},
		{"a bare value gets its type anew", "x: old # kpt-set: ${tag}", 1.1, []diag.RuleID{stale}},
		{"quotes stay", "x: 'old' # kpt-set: ${tag}", "1.10", []diag.RuleID{stale}},
		{"empty", "x: old # kpt-set: ${none}", "", []diag.RuleID{stale}},
		{"pattern", "x: old # kpt-set: img/${name}:${tag}", "img/web:1.10", []diag.RuleID{stale}},
		{"undefined", "x: old # kpt-set: ${size}", "old", []diag.RuleID{undefined}},
		{"matched from the value", "x: api-big # kpt-set: ${name}-${size}", "web-big", []diag.RuleID{stale, undefined}},
		{"not to be matched", "x: old # kpt-set: ${name}-${size}", "old", []diag.RuleID{failing}},
		{"another comment", "x: old #kpt-set: ${name}", "old", nil},
		{"list item", "x:\n- old # kpt-set: ${name}", []any{"web"}, []diag.RuleID{stale}},
		{"block list", "x: # kpt-set: ${list}\n- a\n- b", []any{"a", "b"}, nil},
		{"flow list", "x: [old] # kpt-set: ${list}", []any{"a", "b"}, []diag.RuleID{stale}},
		{"emptied list", "x: [old] # kpt-set: ${none}", []any{}, []diag.RuleID{stale}},
		{"list of a scalar", "x: [old] # kpt-set: ${name}", []any{"old"}, []diag.RuleID{failing}},
		{"list of a pattern", "x: [old] # kpt-set: a${list}", []any{"old"}, []diag.RuleID{failing}},
		{"alias", "y: &y old # kpt-set: ${name}\nx: *y", "web", []diag.RuleID{stale}},
	} {
		t.Run(c.name, func(t *testing.T) {
			value, rules := rendered(t, "Kptfile", kptfile+withSetters(`configMap: {name: web, tag: "1.10", none: "", list: "[a, b]"}`), "a.yaml", object+c.field+"\n")
			assert.Equal(t, c.want, value)
			assert.Equal(t, c.rules, rules)
		})
	}
}

func TestWhichFunctionSetsAField(t *testing.T) {
	const topDown = "  annotations: {kpt.dev/bfs-rendering: 'true'}\n"
	for name, c := range map[string]struct{ parent, file, want string }{
		"the parent runs last":       {withSetters("configMap: {v: parent}"), "sub/a.yaml", "parent"},
		"unless it renders top down": {topDown + withSetters("configMap: {v: parent}"), "sub/a.yaml", "child"},
		"a child does not reach up":  {"", "a.yaml", "old"},
		"selected":                   {withSetters("configMap: {v: parent}, selectors: [{kind: Widget, name: blue}]"), "a.yaml", "parent"},
		"not selected":               {withSetters("configMap: {v: parent}, selectors: [{kind: Widget, name: red}]"), "a.yaml", "old"},
		"excluded":                   {withSetters("configMap: {v: parent}, exclude: [{kind: Widget}]"), "a.yaml", "old"},
		"a config that is not there": {withSetters("configPath: gone.yaml"), "a.yaml", "old"},
	} {
		t.Run(name, func(t *testing.T) {
			value, rules := rendered(t, "Kptfile", kptfile+c.parent, "sub/Kptfile", kptfile+withSetters("configMap: {v: child}"), c.file, object+"x: old # kpt-set: ${v}\n")
			assert.Equal(t, c.want, value)
			assert.NotContains(t, rules, setters.Undefined)
		})
	}
}

func TestSettersThatMultiplyAreRefused(t *testing.T) {
	_, err := renderFiles(t, "Kptfile", kptfile+withSetters("configMap: {v: "+strings.Repeat("x", 1<<16)+"}"), "a.yaml", object+"x: a # kpt-set: "+strings.Repeat("${v}", 300))
	assert.ErrorContains(t, err, "a.yaml: setters write more than the limit")
}
