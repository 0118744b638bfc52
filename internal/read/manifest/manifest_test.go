package manifest

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/store"
)

const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: web\n"

var samples = []string{
	account + "---\n# nothing\n--- # next\n" + account + "...\n",
	strings.ReplaceAll(account+"---\n"+account, "\n", "\r\n"),
	"apiVersion: v1\nkind: RoleList\nitems:\n- {metadata: {name: é, namespace: x}}\n- 3\n",
	`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "é"}} {"apiVersion": "v1", "kind": "Pod", "spec": {}}`,
	"# \u2028#\n" + account + "x: &x {a: 1}\ny: *x\n",
}

func read(text string, options ParseOptions) []*Document {
	file := &File{Name: "app.yaml", Path: "app.yaml"}
	file.SetData([]byte(text))
	documents := file.Documents()
	for i, document := range documents {
		documents[i] = document.Parse(options)
	}
	return documents
}

func TestListsFollowTheParseOptions(t *testing.T) {
	kinds := func(text string, options ParseOptions) (kinds []string) {
		for _, object := range Objects(read(text, options)) {
			kinds = append(kinds, object.Kind)
		}
		return kinds
	}
	basket := "{apiVersion: example.com/v1, kind: Basket, items: [{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Pod}]}]}"
	assert.Equal(t, []string{"Basket"}, kinds(basket, ParseOptions{}))
	assert.Equal(t, []string{"Pod"}, kinds(basket, ParseOptions{AnyKindIsList: true}))
	assert.Empty(t, kinds(samples[2], ParseOptions{}))
	assert.Equal(t, []string{"Role"}, kinds(samples[2], ParseOptions{ItemsInherit: true}))
}

func TestAmbiguitiesOfAListGoToItsItems(t *testing.T) {
	objects := Objects(read("apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Pod}\n- {apiVersion: v1, kind: Pod, a: 1, a: 2}\n", ParseOptions{}))
	assert.Empty(t, objects[0].Ambiguities)
	assert.Equal(t, []tree.YAMLAmbiguity{{Kind: tree.RepeatedKey, Path: diag.At("a"),
		At: diag.Position{Line: 5, Column: 37}}}, objects[1].Ambiguities)
}

func TestAMissingFieldIsPlacedAtItsParent(t *testing.T) {
	object := Objects(read("# é\u2028\n---\n# \u0085#\n"+account, ParseOptions{}))[0]
	locator := object.Doc.Locator()
	place := locator.Place(locator.Find(object, diag.At("metadata", "labels", "app")).Start)
	assert.Equal(t, Place{
		Range:   diag.Range{Line: 6, Column: 1, EndLine: 6, EndColumn: 10},
		Excerpt: &diag.Excerpt{Lines: []string{"kind: ServiceAccount", "metadata:"}, End: 9},
	}, place)
}

func TestColumnsCountTheJSONObjectsBeforeOnTheLine(t *testing.T) {
	const pod = `{"kind":"Pod","apiVersion":"é"}`
	var places [][2]int
	for _, object := range Objects(read(pod+pod+" "+pod+"\n"+pod+pod, ParseOptions{})) {
		locator := object.Doc.Locator()
		place := locator.Place(locator.Find(object, atKind).Start)
		places = append(places, [2]int{place.Line, place.Column})
	}
	assert.Equal(t, [][2]int{{1, 2}, {1, 33}, {1, 65}, {2, 2}, {2, 33}}, places)
}

func TestWhatMayHoldASecret(t *testing.T) {
	for text, want := range map[string]bool{
		"kind: Secret\nDATA: x":                   true,
		`{"kind":"secret"}`:                       true,
		"kind: Sercet\ndata:\n  a: b":             true,
		"kind: Pod\nstringData: {}":               true,
		"  password: cut off from its kind":       true,
		"kind: ConfigMap\ndata:\n  a: b":          false,
		"kind: Pod\nspec:\n  secretName: db-data": false,
	} {
		assert.Equal(t, want, (&Document{Data: []byte(text)}).MayHoldSecret(), text)
	}
}

// FuzzDocuments checks that cutting loses nothing, and that each piece knows where it is.
func FuzzDocuments(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		documents, end := read(text, ParseOptions{AnyKindIsList: true}), 0
		for i, d := range documents {
			if d.File.Err != nil {
				return
			}
			require.Equal(t, i, d.Index)
			require.Equal(t, end, d.Offset)
			require.Equal(t, 1+bytes.Count(d.File.Data[:end], []byte("\n")), d.Line)
			require.True(t, bytes.HasPrefix(d.File.Data[end:], d.Data))
			if end += len(d.Data); i == len(documents)-1 {
				require.Empty(t, bytes.TrimSpace(d.File.Data[end:]))
			}
		}
	})
}

// FuzzPositions checks that the place given for a key is where the file has it.
func FuzzPositions(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range read(text, ParseOptions{ItemsInherit: true, TextAfterDashes: true}) {
			locator, lines := d.Locator(), strings.Split(string(d.File.Data), "\n")
			for _, defect := range d.Defects {
				locator.Place(defect.At)
			}
			for _, object := range d.Objects {
				place := locator.Place(locator.Find(object, atKind).Start)
				if e := place.Excerpt; e != nil {
					require.LessOrEqual(t, e.End, len(e.Lines[len(e.Lines)-1]))
				}
				// Escapes, tags, aliases and other line ends put other text at a key's place.
				plain := !strings.ContainsAny(text, "\r\\!&*?\u0085\u2028\u2029\ufeff") && utf8.ValidString(text)
				if plain && object.Tree().Get("kind") != nil {
					at := string([]rune(lines[place.Line-1])[place.Column-1:])
					require.True(t, slices.ContainsFunc([]string{"", `"`, "'"}, func(quote string) bool { return strings.HasPrefix(at, quote+"kind") }), at)
				}
			}
		}
	})
}

var atKind = diag.At("kind")

func TestARangeEndsWithItsEntry(t *testing.T) {
	for text, want := range map[string]string{
		"a: b, c # why":         "a: b, c",
		`a: "b # c"`:            `a: "b # c"`,
		"a: it's # why":         "a: it's",
		"m: {a: [1, 2], b: 3}":  "a: [1, 2]",
		"m: {é: 1, a: 'x, y' }": "a: 'x, y'",
		"m:\n- a:\n    b: 1":    "a:",
	} {
		lines := strings.Split(text, "\n")
		line := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "a:") })
		before, _, _ := strings.Cut(lines[line], "a:")
		at := diag.Position{Line: int32(line + 1), Column: int32(utf8.RuneCountInString(before) + 1)}
		place := (&File{Data: []byte(text)}).Documents()[0].Locator().Place(at)
		assert.Equal(t, want, string([]rune(lines[line])[place.Column-1:place.EndColumn-1]))
	}
}

func TestAStoredParseEqualsAFreshOne(t *testing.T) {
	results := store.New()
	file := &File{Name: "all.yaml", Data: []byte(`apiVersion: v1
kind: RoleList
items:
- metadata: {name: a, namespace: b, annotations: {on: yes}}
  status: {phase: Active}
- just text
---
{apiVersion: apps/v1, kind: Deployment}
---
a: [unclosed
--- # empty
`)}
	for _, options := range []ParseOptions{{}, {ItemsInherit: true}, {Dialect: tree.YAML12}} {
		for _, document := range file.Documents() {
			document.ParseStored(results, options)
			fresh := document.Parse(options)
			for _, object := range fresh.Objects {
				object.digest = object.Digest()
			}
			assert.Equal(t, fresh, document.ParseStored(results, options))
		}
	}
}
