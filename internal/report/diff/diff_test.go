package diff

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/tree"
)

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()
	root, _, err := tree.Parse([]byte(text), tree.YAML11)
	require.NoError(t, err)
	return root
}

func fields(t *testing.T, before, after Value) string {
	t.Helper()
	var lines []string
	for _, field := range Fields(before, after) {
		values, err := json.Marshal([]any{field.Old, field.New})
		require.NoError(t, err)
		lines = append(lines, fmt.Sprintf("%s %s", field.Path, strings.ReplaceAll(string(values), `"`, "")))
	}
	return strings.Join(lines, "; ")
}

func TestFields(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"order of keys", "{a: 1, b: 2}", "{b: 2.0, a: 1}", ""},
		{"null is absent", "{a: null}", "{status: {a: 1}}", ""},
		{"type", "{a: 1}", "{a: '1'}", "a [1,1]"},
		{"an empty map", "{}", "{emptyDir: {}}", "emptyDir [null,{}]"},
		{"data is by key", "{}", "{data: {a.b: c}}", "data[a.b] [null,c]"},
		{"moved entries", "l: [{name: a}, {name: b}]", "l: [{name: b}, {name: a}]", ""},
		{"moved scalars", "l: [{verbs: [a, b]}]", "l: [{verbs: [b, a]}]", ""},
		{"moved arguments", "args: [a, b]", "args: [b, a]", "args [[a,b],[b,a]]"},
		{
			"by name", "l: [{name: a, v: 1}]", "l: [{name: b}, {name: a, v: 2}]",
			"l[name=b] [null,{name:b}]; l[name=a].v [1,2]",
		},
		{"another name", "l: [{name: a}]", "l: [{name: b}]", "l[name=a] [{name:a},null]; l[name=b] [null,{name:b}]"},
		{
			"a volume that is mounted twice", "l: [{name: a, mountPath: /a}, {name: a, mountPath: /b}]",
			"l: [{name: a, mountPath: /b, readOnly: true}, {name: a, mountPath: /a}]", "l[mountPath=/b].readOnly [null,true]",
		},
		{"an edited key", "l: [{host: a, h: {p: 1}}]", "l: [{host: b, h: {p: 1}}]", "l[host=b].host [a,b]"},
		{
			"rules by likeness", "l: [{r: [pods], v: [get]}]", "l: [{r: [jobs], v: [get]}, {r: [pods], v: [get, list]}]",
			"l[0] [null,{r:[jobs],v:[get]}]; l[1] [{r:[pods],v:[get]},{r:[pods],v:[get,list]}]",
		},
	} {
		before, after := parse(t, c.before), parse(t, c.after)
		assert.Equal(t, c.want, fields(t, Value{before, before}, Value{after, after}), c.name)
	}
}

func TestWhatIsComparedIsNotWhatIsShown(t *testing.T) {
	shown := parse(t, "l: [{name: x, v: x, w: x}]")
	before, after := parse(t, "l: [{name: a, v: b, w: c}]"), parse(t, "l: [{name: a, v: d, w: c}]")
	assert.Equal(t, "l[name=x].v [x,x]", fields(t, Value{before, shown}, Value{after, shown}))
}
