package resourcelist

import (
	"bytes"
	"strings"
	"testing"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

const (
	head = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n"
	pod  = "apiVersion: v1\n  kind: Pod\n"
)

// layouts each hold two Pods.
var layouts = map[string]string{
	"as hosts write":      head + "items:\n- " + pod + "# between\n- " + pod + "functionConfig:\n  kind: ConfigMap\n",
	"indented":            "---\n" + head + "items: # two\n  - {apiVersion: v1, kind: Pod}\n\n  -\n    {apiVersion: v1, kind: Pod}\n",
	"CRLF":                strings.ReplaceAll(head+"items:\n- "+pod+"- "+pod, "\n", "\r\n"),
	"earlier results":     head + "results:\n- message: earlier\nitems:\n- " + pod + "- " + pod,
	"wrapped results":     head + "items:\n- " + pod + "- " + pod + "results:\n  name: x\n  items:\n  - message: earlier\n",
	"no last line end":    head + "items:\n- " + pod + "- " + pod + "  text: |\n    x",
	"kept line ends":      head + "items:\n- " + pod + "- " + pod + "  text: |+\n    x\n\n",
	"end marker":          head + "items:\n- " + pod + "- " + pod + "...\n",
	"alias across items":  head + "items:\n- &pod\n  " + pod + "- *pod\n",
	"folded and indented": head + "items:\n- &pod\n  " + pod + "  a: >\n    x\n      y\n\n    z\n  b: >2+\n\n      x\n\n  c: |2\n    \tx\n  d: 'x\n\n    y'\n- *pod\n",
	"dash within quotes":  head + "items:\n- " + pod + "  text: \"a\n- b\"\n- " + pod,
	"key within quotes":   head + "items:\n- " + pod + "  text: 'a\nresults: b'\n- " + pod,
	"flow":                "{apiVersion: config.kubernetes.io/v1alpha1, kind: ResourceList, items: [{apiVersion: v1, kind: Pod}, {apiVersion: v1, kind: Pod}]}",
	"JSON":                `{"kind":"ResourceList","apiVersion":"config.kubernetes.io/v1","results":[{"message":"earlier"}],"items":[{"kind":"Pod","apiVersion":"v1"},{"kind":"Pod","apiVersion":"v1"}]}`,
	"anchor in a result":  head + "results:\n- message: &m earlier\nitems:\n- " + pod + "- " + pod + "  text: *m\n",
	"wrapped in flow":     head + "results: {name: &n x, items: [{message: earlier}]}\nitems:\n- " + pod + "- " + pod + "  text: [*n, *n]\n",
	"results by alias":    head + "items:\n- " + pod + "- " + pod + "  text: &r [{message: earlier}]\nresults: *r",
	"alias from a config": head + "items:\n- " + pod + "  text: &t x\n- " + pod + "functionConfig: {kind: *t}\n",
}

// take reads a list as a run does.
func take(data []byte) (*List, error) {
	list, err := Parse(data)
	for err == nil {
		var parsed []*manifest.Document
		for _, item := range list.Items {
			parsed = append(parsed, item.Parse(manifest.ParseOptions{Dialect: tree.YAML12}))
		}
		if !list.Miscut(parsed) {
			list.Items = parsed
			break
		}
		err = list.ParseWhole()
	}
	return list, err
}

// checkEcho compares what is written with what a plain parse of the input gives.
func checkEcho(t *testing.T, list *List, data []byte) {
	t.Helper()
	var same, out bytes.Buffer
	require.NoError(t, list.Write(&same, nil))
	require.Equal(t, string(data), same.String())

	before, _, err := tree.Parse(data, tree.YAML12)
	if err != nil || before == nil {
		return
	}
	require.Len(t, list.Items, len(before.Get("items").Items()))
	require.NoError(t, list.Write(&out, sdk.Results{{Message: "new"}}))
	after, _, err := tree.Parse(out.Bytes(), tree.YAML12)
	require.NoError(t, err, out.String())
	require.Equal(t, before.Get("items").Plain(), after.Get("items").Plain(), out.String())
	results := after.Get("results").Items()
	require.Equal(t, "new", results[len(results)-1].Get("message").Str())
}

func TestEveryLayoutComesBackWhole(t *testing.T) {
	for name, text := range layouts {
		t.Run(name, func(t *testing.T) {
			list, err := take([]byte(text))
			require.NoError(t, err)
			assert.Len(t, manifest.Objects(list.Items), 2)
			checkEcho(t, list, []byte(text))
			if strings.Contains(text, "earlier") {
				assert.Len(t, list.withEarlier(nil), 1)
			}
		})
	}
}

func TestHostsListsAreCutWithoutParsingThemWhole(t *testing.T) {
	for _, name := range []string{"as hosts write", "indented", "CRLF", "earlier results"} {
		list, err := take([]byte(layouts[name]))
		require.NoError(t, err)
		assert.Nil(t, list.whole, name)
	}
}

func TestWhatIsNoResourceList(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                                     "stdin is empty",
		"words":                                   "not a YAML or JSON map",
		"apiVersion: v1\nkind: Pod\n":             `kind "Pod"`,
		"apiVersion: v2\nkind: ResourceList\n":    `apiVersion "v2"`,
		head + "items: 3\n":                       "are a number, not a list",
		head + "items:\n- [\n":                    "does not parse: line 4",
		head + "items: []\n---\n" + head:          "more than one YAML document",
		head + "items:\n- " + pod + "items: []\n": "has items twice",
	} {
		_, err := take([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzEcho(f *testing.F) {
	for _, text := range layouts {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if list, err := take(data); err == nil {
			checkEcho(t, list, data)
		}
	})
}
