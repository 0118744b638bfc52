package fix

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// offers returns a finding for each field whose key starts with x, to remove, or q, to quote.
func offers(data []byte) (findings []*diag.Finding) {
	root, _, _ := tree.Parse(data, tree.YAML11)
	if root == nil {
		return nil
	}
	for path, node := range root.All() {
		f := &diag.Finding{Path: path.Key()}
		f.Line, f.Column = int(node.Start.Line), int(node.Start.Column)
		if strings.HasPrefix(node.Key, "x") {
			f.Fix = &diag.Fix{Action: diag.Remove}
		} else if strings.HasPrefix(node.Key, "q") && node.IsSet() && node.Kind() < tree.String {
			f.Fix = &diag.Fix{Action: diag.Quote}
		}
		if f.Fix != nil {
			findings = append(findings, f)
		}
	}
	return findings
}

// An empty want is a document that must be left alone.
var spliceCases = map[string]struct{ text, want string }{
	"line":                   {"a: 1\nx: 2\nb: 3\n", "a: 1\nb: 3\n"},
	"first line":             {"x: 2\nb: 3\n", "b: 3\n"},
	"no final newline":       {"a: 1\nx: 2", "a: 1\n"},
	"quote, no newline":      {"q: 1.10", `q: "1.10"`},
	"nested":                 {"x:\n  a:\n  - 1\n\n  b: 2\n\n# next\nc: 3\n", "\n# next\nc: 3\n"},
	"list at key's indent":   {"x:\n- a\n- b\nc: 3\n", "c: 3\n"},
	"trailing comment":       {"m:\n  x: 2 # why\n  b: 3\n", "m:\n  # why\n  b: 3\n"},
	"inner comments":         {"a: 1\nx: # one\n  # two\n  b: 'it''s # not' # three\n", "a: 1\n# one\n# two\n# three\n"},
	"quote in plain text":    {"x: it's [a # one\nb: '2'\n", "# one\nb: '2'\n"},
	"hash in a word":         {"x: a#b\nb: 2\n", "b: 2\n"},
	"block scalar":           {"x: | # one\n  # text\n\n  more\n # two\nb: 2\n", "# one\n # two\nb: 2\n"},
	"indented block scalar":  {"x: |2\n    a\n  # text\nb: 2\n", "b: 2\n"},
	"empty block scalar":     {"x: |\nb: 2\n", "b: 2\n"},
	"long plain scalar":      {"x: one\n  two\nb: 2\n", "b: 2\n"},
	"long quoted scalar":     {"x: \"one \\\" # no\ntwo\"\nb: 2\n", "b: 2\n"},
	"long flow value":        {"x: {\n  a: 1, # one\n}\nb: 2\n", "# one\nb: 2\n"},
	"first key of an item":   {"- x:\n    a: 1\n  b: 2\n", "- b: 2\n"},
	"item with a comment":    {"- x: 1 # one\n  b: 2\n", "- # one\n  b: 2\n"},
	"item before a comment":  {"- x: 1\n  # one\n  b: 2\n", "-\n  # one\n  b: 2\n"},
	"flow first":             {"m: {x: 1, b: 2}\n", "m: {b: 2}\n"},
	"flow last":              {"m: { a: 1, x: [1, 2] } # one\n", "m: { a: 1 } # one\n"},
	"flow neighbours":        {"m: {a: 1, x1: 1, x2: ',', x3: {}}\n", "m: {a: 1}\n"},
	"flow only":              {"m: {x: 1}\n", "m: {}\n"},
	"flow line end":          {"m: {a: 1, x: 1,\n  b: 2}\n", "m: {a: 1,\n  b: 2}\n"},
	"comma in a comment":     {"m: {\n  a: 1, # one,\n  x: 1\n}\n", "m: {\n  a: 1, # one,\n}\n"},
	"JSON last":              {"{\n\t\"a\": \"#\",\n\t\"x\": {\n\t\t\"b\": 1\n\t}\n}\n", "{\n\t\"a\": \"#\"\n}\n"},
	"JSON on one line":       {`{"x":1,"é":"\/","q":1.10,"x2":null}`, `{"é":"\/","q":"1.10"}`},
	"CRLF":                   {"a: 1\r\nx: # one\r\n  b: 1 # two\r\nq: on\r\n", "a: 1\r\n# one\r\n# two\r\nq: \"on\"\r\n"},
	"wide characters before": {"m: {名前: 😀, x: 1, q: 010}\n", "m: {名前: 😀, q: \"010\"}\n"},
	"quote inside a removal": {"a: 1\nx:\n  q: 1\n", "a: 1\n"},
	"end marker":             {"---\na: 1\nx: 1\n...\n", "---\na: 1\n...\n"},
	"alias as the value":     {"a: &a 1\nx: *a\n", "a: &a 1\n"},
	"unused anchor":          {"m: &m\n  a: 1\n  x: &x '# no'\n", "m: &m\n  a: 1\n"},
	"one of two is declined": {"x1: &a 1\nm: {a: *a, x2: 1}\n", "x1: &a 1\nm: {a: *a}\n"},
	"anchor in use":          {text: "x: &a 1\nb: *a\n"},
	"anchor defined again":   {text: "a: &a 1\nx: &a 2\nb: *a\n"},
	"shared map":             {text: "a: &a {x: 1, q: 1}\nb: *a\n"},
	"merged field":           {text: "a: &a\n  b: 1\n  x: 1\nb:\n  <<: *a\n"},
	"repeated key":           {text: "a: 1\nx: 1\nx: 2\n"},
	"only key of a map":      {text: "m:\n  x: 1\n"},
	"tagged scalar":          {text: "q: !!int 1\n"},
	"line separator":         {text: "a: 'one\u2028two'\nx: 1\n"},
}

func TestSplice(t *testing.T) {
	for name, c := range spliceCases {
		t.Run(name, func(t *testing.T) {
			findings := offers([]byte(c.text))
			require.NotEmpty(t, findings)
			got, fixes := repairDocument([]byte(c.text), 1, findings)
			if c.want != "" {
				assert.Equal(t, c.want, string(got))
				return
			}
			assert.Equal(t, c.text, string(got))
			assert.Zero(t, fixes)
			for _, f := range findings {
				assert.Nil(t, f.Fix, "a declined fix is no longer offered")
			}
		})
	}
}

func planFor(t *testing.T, path, text string) *Plan {
	t.Helper()
	var findings []diag.Finding
	for _, f := range offers([]byte(text)) {
		f.File = path
		findings = append(findings, *f)
	}
	plan := &Plan{Within: workspace.Scope{workspace.RealPath(workspace.Disk{}, path): true}}
	require.True(t, plan.Add(findings))
	return plan
}

func TestEncodingIsKept(t *testing.T) {
	for _, format := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		encode := func(text string) []byte {
			data, err := format.NewEncoder().Bytes([]byte(text))
			require.NoError(t, err)
			return data
		}
		const text = "x: 1\r\nm: {é: 😀, q: 1}\r\n"
		path := filepath.Join(t.TempDir(), "app.yaml")
		require.NoError(t, os.WriteFile(path, encode(text), 0o644))
		require.NoError(t, planFor(t, path, text).Write())
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, encode("m: {é: 😀, q: \"1\"}\r\n"), got)
	}
}

func TestModeAndLinkAreKept(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "app.yaml"), filepath.Join(t.TempDir(), "link.yaml")
	require.NoError(t, os.WriteFile(path, []byte("q: 1\n"), 0o600))
	require.NoError(t, os.Chmod(path, 0o766))
	require.NoError(t, os.Symlink(path, link))
	require.NoError(t, planFor(t, link, "q: 1\n").Write())

	target, err := os.Readlink(link)
	require.NoError(t, err)
	assert.Equal(t, path, target)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o766), info.Mode())
	assert.EqualValues(t, len("q: \"1\"\n"), info.Size())
}

// A reader, or a run that is killed, must never see part of the new text in the old file.
func TestTheOldFileIsNeverWrittenAndNothingIsLeft(t *testing.T) {
	const text = "x: 100000\nq: 1\n"
	dir := t.TempDir()
	path := filepath.Join(dir, "app.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	old, err := os.Open(path)
	require.NoError(t, err)
	defer func() { assert.NoError(t, old.Close()) }()
	require.NoError(t, planFor(t, path, text).Write())

	kept, err := io.ReadAll(old)
	require.NoError(t, err)
	assert.Equal(t, text, string(kept))
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "q: \"1\"\n", string(got))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestOffersHaveEditsWithoutTheFilesText(t *testing.T) {
	const text = "a: 1\n---\nm: {é: 1, q: 1.10}\nx: 2\nxx: 3 # why\n"
	path := filepath.Join(t.TempDir(), "app.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	at := func(line, column int, action diag.Action, keys ...string) diag.Finding {
		f := diag.Finding{Index: 1, Path: diag.At(keys...), Fix: &diag.Fix{Action: action}}
		f.File, f.Line, f.Column = path, line, column
		return f
	}
	findings := []diag.Finding{at(3, 11, diag.Quote, "m", "q"), at(4, 1, diag.Remove, "x"), at(5, 1, diag.Remove, "xx")}
	Offer(findings, workspace.NewScope(workspace.Disk{}, []string{path}))

	assert.Equal(t, []diag.Edit{
		{Range: diag.Range{Line: 3, Column: 14, EndLine: 3, EndColumn: 14}, Text: `"`},
		{Range: diag.Range{Line: 3, Column: 18, EndLine: 3, EndColumn: 18}, Text: `"`},
	}, findings[0].Fix.Edits)
	assert.Equal(t, []diag.Edit{{Range: diag.Range{Line: 4, Column: 1, EndLine: 5, EndColumn: 1}}}, findings[1].Fix.Edits)
	assert.Empty(t, findings[2].Fix.Edits, "the edit would repeat the comment")
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, text, string(got))
}

func TestAnEditMadeMeanwhileIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.yaml")
	require.NoError(t, os.WriteFile(path, []byte("q: 1\n"), 0o644))
	plan := planFor(t, path, "q: 1\n")
	require.NoError(t, os.WriteFile(path, []byte("q: 2\n"), 0o644))
	require.ErrorContains(t, plan.Write(), "changed while knvet ran")
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "q: 2\n", string(got))
}
