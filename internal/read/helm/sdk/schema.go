package sdk

import (
	"bytes"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// schemaURL is what Helm calls each values schema.
const schemaURL = "file:///values.schema.json"

// schema is a compiled values.schema.json.
type schema struct {
	// compiled is nil if the schema is faulty, or cannot be applied without what it refers to.
	compiled *jsonschema.Schema
	err      error
	// unavailable holds the URLs that it refers to, and that stand for a schema which takes anything.
	unavailable []string
}

// checkSchemas applies each chart's schema to its values. It returns only the fault of a schema itself.
func (r *release) checkSchemas(c *chart.Chart, values map[string]any) *Fault {
	if c.Schema != nil {
		s := r.compile(c.Schema)
		if s.err != nil {
			return &Fault{Cause: BadSchema, Source: c.ChartFullPath() + "/values.schema.json", Words: s.err.Error()}
		}
		r.result.Faults = append(r.result.Faults, s.faults(values, keysOf(c))...)
	}
	for _, subchart := range c.Dependencies() {
		if own, isMap := values[subchart.Name()].(map[string]any); isMap {
			if fault := r.checkSchemas(subchart, own); fault != nil {
				return fault
			}
		}
	}
	return nil
}

func (r *release) listWantedSchemas() {
	for _, c := range allCharts(r.assemble(r.Chart)) {
		if c.Schema == nil {
			continue
		}
		for _, address := range r.compile(c.Schema).unavailable {
			if strings.HasPrefix(address, "http") {
				r.result.WantedSchemas = append(r.result.WantedSchemas, address)
			}
		}
	}
}

func (r *release) compile(text []byte) *schema {
	parts := []string{string(text)}
	for _, file := range r.Schemas {
		parts = append(parts, file.Name, string(file.Data))
	}
	key := strings.Join(parts, "\x00")
	if r.cache.schemas[key] == nil {
		r.cache.schemas[key] = compileSchema(text, r.Schemas)
	}
	return r.cache.schemas[key]
}

func compileSchema(text []byte, available []File) *schema {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return &schema{err: err}
	}
	loader := &schemaLoader{own: text, available: available}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(loader)
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return &schema{err: err}
	}
	compiled, err := compiler.Compile(schemaURL)
	slices.Sort(loader.unavailable)
	if err != nil && len(loader.unavailable) > 0 {
		return &schema{unavailable: loader.unavailable}
	}
	return &schema{compiled, err, loader.unavailable}
}

// schemaLoader opens no connection and reads no file.
type schemaLoader struct {
	own         []byte
	available   []File
	unavailable []string
}

var outsidePointer = regexp.MustCompile(`"\$ref"\s*:\s*"[^"#]+#/([^"]+)"`)

// Load implements jsonschema.URLLoader. For a URL that is not available
// it gives a schema that takes anything, at each place that a reference may point to.
func (l *schemaLoader) Load(address string) (any, error) {
	texts := [][]byte{l.own}
	for _, file := range l.available {
		if file.Name == address {
			return jsonschema.UnmarshalJSON(bytes.NewReader(bytes.TrimPrefix(file.Data, []byte("\ufeff"))))
		}
		texts = append(texts, file.Data)
	}
	l.unavailable = append(l.unavailable, address)
	root := map[string]any{}
	for _, match := range outsidePointer.FindAllSubmatch(bytes.Join(texts, nil), -1) {
		pointer, _ := url.PathUnescape(string(match[1]))
		parent := root
		for key := range strings.SplitSeq(pointer, "/") {
			key = strings.NewReplacer("~1", "/", "~0", "~").Replace(key)
			child, exists := parent[key].(map[string]any)
			if !exists {
				child = map[string]any{}
				parent[key] = child
			}
			parent = child
		}
	}
	return root, nil
}

// maxSchemaFaults bounds the findings of one schema.
const maxSchemaFaults = 20

// faults returns what the schema refuses in the values that stand at some keys.
func (s *schema) faults(values map[string]any, keys []string) []Fault {
	if s.compiled == nil {
		return nil
	}
	refused, ok := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(values))
	if !ok {
		return nil
	}
	faults := s.causesOf(refused)
	for i := range faults {
		faults[i].Keys = slices.Concat(keys, faults[i].Keys)
	}
	slices.SortFunc(faults, func(a, b Fault) int {
		return slices.Compare(append(slices.Clip(a.Keys), a.Words), append(slices.Clip(b.Keys), b.Words))
	})
	faults = slices.CompactFunc(faults, func(a, b Fault) bool { return slices.Equal(a.Keys, b.Keys) })
	return faults[:min(len(faults), maxSchemaFaults)]
}
