package catalog

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/tree"
)

type jsonObject = map[string]any

const (
	preserveUnknown = "x-kubernetes-preserve-unknown-fields"
	intOrString     = "x-kubernetes-int-or-string"
	// maxReferenced bounds the bytes that $refs may add, since each use makes a copy.
	maxReferenced = 4 << 20
)

// The keywords that mean the same in a JSON schema and in a CRD. Only valueKeywords may stand inside oneOf and its like.
var (
	valueKeywords = []string{
		"enum", "format", "required", "minimum", "maximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
	}
	structureKeywords = []string{
		"description", "default", "nullable", "x-kubernetes-embedded-resource", "x-kubernetes-list-type",
		"x-kubernetes-list-map-keys", "x-kubernetes-map-type", "x-kubernetes-validations",
	}
)

// schemaConverter makes a structural schema of a JSON schema. Where a CRD cannot
// say the same, the result allows more than the original and never less.
type schemaConverter struct {
	root *tree.Node
	// following holds the $refs that lead to the schema in hand.
	following  []string
	referenced int
}

func structuralSchema(root *tree.Node) jsonObject {
	converted := (&schemaConverter{root: root}).convert(root)
	properties, _ := converted["properties"].(jsonObject)
	if properties == nil {
		return jsonObject{"type": "object", preserveUnknown: true}
	}
	// Catalogues leave the top open for apiVersion, kind and metadata, which a CRD need not list.
	if properties["spec"] != nil && !root.Get(preserveUnknown).Bool() && !root.Get("additionalProperties").Bool() {
		delete(converted, preserveUnknown)
	}
	metadata := jsonObject{"type": "object"}
	if name := root.Get("properties", "metadata", "properties", "name"); name.Get("type").Str() == "string" {
		limits := valueLimits(name)
		limits["type"] = "string"
		metadata["properties"] = jsonObject{"name": limits}
	}
	properties["apiVersion"], properties["kind"], properties["metadata"] = jsonObject{"type": "string"}, jsonObject{"type": "string"}, metadata
	delete(converted, "nullable")
	return converted
}

func anyValue() jsonObject { return jsonObject{preserveUnknown: true, "nullable": true} }

func (c *schemaConverter) convert(s *tree.Node) jsonObject {
	if ref := s.Get("$ref").Str(); ref != "" {
		return c.follow(ref)
	}
	converted := valueLimits(s)
	for _, keyword := range structureKeywords {
		if value := s.Get(keyword); value.IsSet() {
			converted[keyword] = value.Plain()
		}
	}
	types, nullable := typesOf(s)
	if nullable {
		converted["nullable"] = true
	}
	switch {
	case s.Get(intOrString).Bool() || s.Get("format").Str() == "int-or-string" || slices.Equal(types, []string{"integer", "string"}):
		converted[intOrString] = true
		delete(converted, "format")
		return converted
	case len(types) != 1:
		maps.Copy(converted, anyValue())
		return converted
	case types[0] == "object":
		c.convertFields(s, converted)
	case types[0] == "array":
		converted["items"] = c.convert(s.Get("items"))
	}
	converted["type"] = types[0]
	maps.Copy(converted, alternativesOf(s))
	return converted
}

func (c *schemaConverter) follow(ref string) jsonObject {
	pointer, local := strings.CutPrefix(ref, "#/")
	if !local || slices.Contains(c.following, ref) || c.referenced > maxReferenced || len(c.following) > tree.MaxDepth/10 {
		return anyValue()
	}
	target, unescape := c.root, strings.NewReplacer("~1", "/", "~0", "~")
	for key := range strings.SplitSeq(pointer, "/") {
		target = target.Get(unescape.Replace(key))
	}
	if target == nil {
		return anyValue()
	}
	c.referenced += len(target.Pack())
	c.following = append(c.following, ref)
	converted := c.convert(target)
	c.following = c.following[:len(c.following)-1]
	return converted
}

func (c *schemaConverter) convertFields(s *tree.Node, converted jsonObject) {
	properties := jsonObject{}
	for _, property := range propertiesOf(s) {
		properties[property.Key] = c.convert(&property)
	}
	if len(properties) > 0 {
		converted["properties"] = properties
	}
	additional := s.Get("additionalProperties")
	switch closed := additional.Kind() == tree.Bool && !additional.Bool(); {
	case s.Get("patternProperties") != nil:
		converted[preserveUnknown] = true
	case len(additional.Fields()) > 0 && len(properties) == 0:
		converted["additionalProperties"] = c.convert(additional)
	case !closed || s.Get(preserveUnknown).Bool():
		converted[preserveUnknown] = true
	}
}

// propertiesOf leaves out the "additionalProperties": false that kubeconform's
// converter writes among the properties when one of them is named "properties".
func propertiesOf(s *tree.Node) []tree.Node {
	return s.Get("properties").Filter(func(property *tree.Node) bool { return property.Kind() == tree.Map || property.Bool() }).Fields()
}

// typesOf returns the sorted types that a schema or its alternatives name, and whether null is one too.
func typesOf(s *tree.Node) (types []string, nullable bool) {
	if s.Get("type") == nil && s.Get("properties") != nil {
		return []string{"object"}, false
	}
	alternatives := []tree.Node{}
	if s.Get("type") != nil {
		alternatives = append(alternatives, *s)
	} else {
		alternatives = slices.Concat(s.Get("oneOf").Items(), s.Get("anyOf").Items())
	}
	for _, alternative := range alternatives {
		named := alternative.Get("type")
		if named.Kind() != tree.List {
			types = append(types, named.Str())
		}
		for _, item := range named.Items() {
			types = append(types, item.Str())
		}
	}
	nullable = slices.Contains(types, "null")
	types = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(types, func(name string) bool { return name == "null" }))))
	if slices.Contains(types, "") {
		return nil, nullable
	}
	return types, nullable
}

// valueLimits returns the keywords that narrow a value, whatever its type.
func valueLimits(s *tree.Node) jsonObject {
	limits := jsonObject{}
	for _, field := range s.Fields() {
		switch field.Key {
		case "const":
			limits["enum"] = []any{field.Plain()}
		case "pattern":
			// JSON Schema has look-aheads, which Go lacks.
			if _, err := regexp.Compile(field.Str()); err == nil {
				limits[field.Key] = field.Str()
			}
		case "exclusiveMinimum", "exclusiveMaximum":
			if limits[field.Key] = field.Bool(); field.Kind() != tree.Bool {
				limits[field.Key], limits[strings.ToLower(strings.TrimPrefix(field.Key, "exclusive"))] = true, field.Plain()
			}
		default:
			if slices.Contains(valueKeywords, field.Key) {
				limits[field.Key] = field.Plain()
			}
		}
	}
	return limits
}

// alternativesOf returns those of a schema's oneOf, anyOf, allOf and not that a CRD can hold unchanged.
func alternativesOf(s *tree.Node) jsonObject {
	kept := jsonObject{}
	for _, field := range s.Fields() {
		if field.Key == "not" {
			if converted, ok := branch(&field); ok {
				kept[field.Key] = converted
			}
		} else if slices.Contains([]string{"oneOf", "anyOf", "allOf"}, field.Key) {
			if converted, ok := branches(field.Items()); ok {
				kept[field.Key] = converted
			}
		}
	}
	return kept
}

func branches(schemas []tree.Node) (converted []any, ok bool) {
	for i := range schemas {
		one, ok := branch(&schemas[i])
		if !ok {
			return nil, false
		}
		converted = append(converted, one)
	}
	return converted, true
}

// branch converts one alternative. It returns false if that would lose a keyword.
func branch(s *tree.Node) (converted jsonObject, ok bool) {
	converted = valueLimits(s)
	maps.Copy(converted, alternativesOf(s))
	if s.Get("properties") != nil {
		properties := jsonObject{}
		for _, property := range propertiesOf(s) {
			if properties[property.Key], ok = branch(&property); !ok {
				return nil, false
			}
		}
		converted["properties"] = properties
	}
	return converted, s.Kind() == tree.Map && !slices.ContainsFunc(s.Fields(), func(field tree.Node) bool {
		// kubeconform's converter closes every schema that has properties, even here.
		return converted[field.Key] == nil && !slices.Contains([]string{"additionalProperties", "const", "description", "title"}, field.Key)
	})
}
