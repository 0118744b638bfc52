package catalog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

var widget = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}

func definitionWithSpec(t *testing.T, spec string) *tree.Node {
	t.Helper()
	definition, err := DefinitionFromSchema(widget, []byte(`{"properties": {"spec": `+spec+`},
		"definitions": {"port": {"type": "integer"}, "loop": {"type": "array", "items": {"$ref": "#/definitions/loop"}}}}`))
	require.NoError(t, err)
	return definition
}

func TestJSONSchemasBecomeStructural(t *testing.T) {
	const open, anything = `"x-kubernetes-preserve-unknown-fields": true`, `{"nullable": true, "x-kubernetes-preserve-unknown-fields": true}`
	const fields, either = `"type": "object", "properties": {"a": {"type": "string"}}`, `{"x-kubernetes-int-or-string": true}`
	for name, c := range map[string]struct{ given, want string }{
		"closed":               {`{` + fields + `, "additionalProperties": false}`, `{` + fields + `}`},
		"open":                 {`{` + fields + `}`, `{` + fields + `, ` + open + `}`},
		"preserved and closed": {`{` + fields + `, "additionalProperties": false, ` + open + `}`, `{` + fields + `, ` + open + `}`},
		"map":                  {`{"type": "object", "additionalProperties": {"type": "string"}}`, `{"type": "object", "additionalProperties": {"type": "string"}}`},
		"stray keyword among the properties": {
			`{"type": "object", "properties": {"a": {"type": "string"}, "additionalProperties": false}, "additionalProperties": false}`, `{` + fields + `}`,
		},
		"int or string by oneOf":              {`{"oneOf": [{"type": "string"}, {"type": "integer"}]}`, either},
		"int or string by format":             {`{"type": "string", "format": "int-or-string"}`, either},
		"int or string by list":               {`{"type": ["string", "integer"]}`, either},
		"nullable":                            {`{"type": ["string", "null"]}`, `{"type": "string", "nullable": true}`},
		"several types":                       {`{"oneOf": [{"type": "string"}, {"type": "number"}]}`, anything},
		"reference":                           {`{"$ref": "#/definitions/port"}`, `{"type": "integer"}`},
		"circular reference":                  {`{"$ref": "#/definitions/loop"}`, `{"type": "array", "items": ` + anything + `}`},
		"foreign reference":                   {`{"$ref": "https://example.com/port.json"}`, anything},
		"const":                               {`{"type": "string", "const": "a"}`, `{"type": "string", "enum": ["a"]}`},
		"exclusive bound":                     {`{"type": "number", "exclusiveMinimum": 0}`, `{"type": "number", "minimum": 0, "exclusiveMinimum": true}`},
		"look-ahead":                          {`{"type": "string", "pattern": "^(?!a)"}`, `{"type": "string"}`},
		"alternatives":                        {`{"type": "string", "oneOf": [{"enum": ["a"]}, {"not": {"maxLength": 3}}]}`, `{"type": "string", "oneOf": [{"enum": ["a"]}, {"not": {"maxLength": 3}}]}`},
		"alternatives that a CRD cannot hold": {`{"type": "string", "oneOf": [{"enum": ["a"]}, {"if": {"maxLength": 3}}]}`, `{"type": "string"}`},
	} {
		t.Run(name, func(t *testing.T) {
			version := definitionWithSpec(t, c.given).Get("spec", "versions").Items()[0]
			got, err := json.Marshal(version.Get("schema", "openAPIV3Schema", "properties", "spec").Plain())
			require.NoError(t, err)
			assert.JSONEq(t, c.want, string(got))
		})
	}
}

func TestPluralsAreGuessed(t *testing.T) {
	for kind, plural := range map[string]string{"Gateway": "gateways", "Policy": "policies", "Ingress": "ingresses", "Mesh": "meshes", "Pool": "pools"} {
		assert.Equal(t, plural, guessPlural(kind))
	}
}

func TestPinsSurviveTheirFile(t *testing.T) {
	definition := definitionWithSpec(t, `{"type": "string", "default": "a\n---\nb", "enum": ["yes", "1.10", "", "~", "a, b: c", "<<", "2026-01-01", " é\t", 1.5, true, null]}`)
	pins, from := Pins{}, Provenance{URL: "https://git.example.com/a", Ref: "1.10", Commit: strings.Repeat("1", 40), Path: "a.json"}
	require.NoError(t, pins.Add(definition, from))
	text, err := pins.Marshal()
	require.NoError(t, err)
	for name, saved := range map[string]string{"as written": string(text), "with a BOM and CRLF": "\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n")} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), PinsName)
			require.NoError(t, os.WriteFile(path, []byte(saved), 0o644))
			read, err := ReadPins(workspace.Disk{}, path)
			require.NoError(t, err)
			assert.Equal(t, from, read[widget].Provenance)
			assert.Equal(t, definition.Plain(), read[widget].CRD.Manifest().Plain())
			assert.Equal(t, UnknownScope, read[widget].CRD.Scope)
			again, err := read.Marshal()
			require.NoError(t, err)
			assert.Equal(t, string(text), string(again))
		})
	}
}

func TestPinsWriteWhatRepeatsOnce(t *testing.T) {
	fields := func(count int, prefix, each string) string {
		var all []string
		for i := range count {
			all = append(all, fmt.Sprintf(`"%s%d": %s`, prefix, i, each))
		}
		return `{"type": "object", "properties": {` + strings.Join(all, ",") + `}}`
	}
	// The larger one is past what a reader lets aliases expand to.
	for repeats, once := range map[int]bool{3: true, 90: false} {
		definition, pins := definitionWithSpec(t, fields(repeats, "outer", fields(300, "inner", `{"type": "string"}`))), Pins{}
		require.NoError(t, pins.Add(definition, Provenance{}))
		text, err := pins.Marshal()
		require.NoError(t, err)
		assert.Equal(t, once, bytes.Count(text, []byte("inner0:")) == 1)
		read, err := ReadPins(workspace.Overlay{FS: workspace.Disk{}, Files: map[string][]byte{workspace.RealPath(workspace.Disk{}, PinsName): text}}, PinsName)
		require.NoError(t, err)
		assert.True(t, reflect.DeepEqual(definition.Plain(), read[widget].CRD.Manifest().Plain()))
	}
}

func TestReferencesThatMultiplyAreCutShort(t *testing.T) {
	levels := []string{`"l40": {"type": "string"}`}
	for i := range 40 {
		levels = append(levels, fmt.Sprintf(`"l%d": {"properties": {"a": {"$ref": "#/$defs/l%[2]d"}, "b": {"$ref": "#/$defs/l%[2]d"}}}`, i, i+1))
	}
	definition, err := DefinitionFromSchema(widget, []byte(`{"$ref": "#/$defs/l0", "$defs": {`+strings.Join(levels, ",")+`}}`))
	require.NoError(t, err)
	assert.Less(t, len(definition.Pack()), 4*maxReferenced)
}
