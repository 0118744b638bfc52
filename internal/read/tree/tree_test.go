package tree

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/diag"
)

var spellings = []string{
	"a: [yes, No, ON, off, y, N, true, False, 'yes', !!str on, ~, null, '']",
	"a: [1, -1, +1, 010, 0o17, 0x1F, 0b11, 1_000, 1.0, 1e3, 1.10, .5, 089, 9223372036854775808, 1:30, 1.2.3, 12e03456]",
	"a: [2026-01-02, 2026-01-02T03:04:05Z, !!binary aGk=]",
	"80: a\n1.50: b\non: c\n0x10: d",
	"base: &b {x: 1, z: 2}\nuse:\n  <<: *b\n  z: 3\nboth:\n  <<: [{k: 1}, {k: 2, l: 3}]",
	"text: |\n  line\n  ---\nfolded: >-\n  a\n  b\n",
	`{"a": "\u00e9", "b": [1.0, 2, null, true], "c": {}}`,
}

// sent returns the JSON that knvet takes an applier to send.
func sent(t *testing.T, node *Node) string {
	t.Helper()
	data, err := json.Marshal(node.Plain())
	require.NoError(t, err)
	return string(data)
}

func TestReadsAsKubernetesDoes(t *testing.T) {
	for _, text := range spellings {
		want, err := yaml.YAMLToJSON([]byte(text))
		require.NoError(t, err)
		root, _, err := Parse([]byte(text), YAML11)
		require.NoError(t, err)
		assert.JSONEq(t, string(want), sent(t, root), text)
	}
}

func TestKptReadsBooleanWordsAsStrings(t *testing.T) {
	root, ambiguities, err := Parse([]byte("on: [yes, true]"), YAML12)
	require.NoError(t, err)
	assert.JSONEq(t, `{"on": ["yes", true]}`, sent(t, root))
	assert.Len(t, ambiguities, 2)
}

func TestAmbiguities(t *testing.T) {
	root, ambiguities, err := Parse([]byte("a:\n- k: 1\n  k: 2\n  80: 2026-01-02\n"), YAML11)
	require.NoError(t, err)
	item := diag.At("a").Index(0)
	assert.Equal(t, []YAMLAmbiguity{
		{RepeatedKey, item.Key("k"), diag.Position{Line: 3, Column: 3}},
		{NonStringKey, item.Key("80"), diag.Position{Line: 4, Column: 3}},
		{BareDate, item.Key("80"), diag.Position{Line: 4, Column: 7}},
	}, ambiguities)
	assert.EqualValues(t, 2, root.At(item.Key("k")).Int(), "the later value counts")
}

func TestJSONHasPositionsAndItsOwnEscapes(t *testing.T) {
	root, ambiguities, err := Parse([]byte("{\n\t\"é\": \"\\ud83d\\ude00\", \"b\": [1,\n 2], \"b\": [3]}"), YAML11)
	require.NoError(t, err)
	assert.Equal(t, "😀", root.Get("é").Str())
	assert.Equal(t, diag.Position{Line: 2, Column: 2}, root.Get("é").Start)
	assert.Equal(t, diag.Position{Line: 3, Column: 12}, root.Get("b").Items()[0].Start)
	assert.Equal(t, []YAMLAmbiguity{{RepeatedKey, diag.At("b"), diag.Position{Line: 3, Column: 6}}}, ambiguities)
}

func TestSyntaxErrorsGiveTheLineAndNoContent(t *testing.T) {
	for text, line := range map[string]int32{
		"a:\n- b: 1\n  c:\n  - d: 1\n    e: 2\n   hunter2: 3\nf: 4\n": 6,
		"a: 1\nb: *hunter2\nc: 3\n":                                   2,
		"a: 1\nb: \"hunter2\nc: 3\n":                                  2,
		"a: 1\nb: hunter2\xe9\nc: 3\n":                                2,
		"a:\n\tb: hunter2\n":                                          2,
		"a: 1\n...\nb: hunter2\n":                                     3,
		"a: &hunter2\n  b: *hunter2\n":                                2,
		"a: 1\nb: {{ hunter2 }}\n":                                    2,
		"a: 1\nb: .inf\n":                                             2,
		"<<: hunter2\n":                                               1,
	} {
		_, _, err := Parse([]byte(text), YAML11)
		var syntax *SyntaxError
		require.ErrorAs(t, err, &syntax, text)
		assert.Equal(t, line, syntax.Line, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x]\n"
	for i := range 20 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for name, c := range map[string]struct {
		text string
		want error
	}{
		"alias nodes":   {bomb, errTooManyAliases},
		"alias bytes":   {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 17) + "]", errTooManyAliases},
		"depth":         {nested(MaxDepth + 2), errTooDeep},
		"parser depth":  {nested(20_000), errTooDeep},
		"JSON depth":    {`{"a":` + nested(MaxDepth+1) + "}", errTooDeep},
		"at the depth":  {nested(MaxDepth), nil},
		"bytes":         {strings.Repeat("x", MaxBytes+1), errTooLarge},
		"values":        {"[" + strings.Repeat("1,", MaxValues) + "]", errTooManyValues},
		"one long text": {strings.Repeat("x", 2*MaxValues), nil},
	} {
		_, _, err := Parse([]byte(c.text), YAML11)
		assert.Equal(t, c.want, err, name)
	}
}

func TestLargeMapsKeepTheirKeysUnique(t *testing.T) {
	var text strings.Builder
	for i := range 3 * indexAbove {
		fmt.Fprintf(&text, "k%d: %d\n", i%(2*indexAbove), i)
	}
	root, ambiguities, err := Parse([]byte(text.String()), YAML11)
	require.NoError(t, err)
	assert.Len(t, root.Fields(), 2*indexAbove)
	assert.Len(t, ambiguities, indexAbove)
	var index Index
	assert.EqualValues(t, 2*indexAbove, index.Get(root, "k0").Int())
	assert.Nil(t, index.Get(root, "other"))
}

// FuzzParse checks that whatever parses can be sent as JSON, and reads back the same.
func FuzzParse(f *testing.F) {
	for _, text := range spellings {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		root, ambiguities, err := Parse(data, YAML11)
		if err != nil || root == nil {
			return
		}
		again, err := From(root.Plain())
		require.NoError(t, err)
		if !strings.Contains(sent(t, root), `\ufffd`) {
			assert.JSONEq(t, sent(t, root), sent(t, again))
		}
		if !slices.ContainsFunc(ambiguities, func(q YAMLAmbiguity) bool { return q.Kind == BooleanWord }) {
			forKpt, _, err := Parse(data, YAML12)
			require.NoError(t, err)
			assert.Equal(t, root, forKpt, "dialects differ without a ambiguity to say so")
		}
	})
}
