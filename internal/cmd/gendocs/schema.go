package main

import (
	"maps"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/report/format"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// schema is the part of JSON Schema that the config needs.
type schema struct {
	Dialect           string            `json:"$schema,omitempty"`
	Ref               string            `json:"$ref,omitempty"`
	Title             string            `json:"title,omitempty"`
	Description       string            `json:"description,omitempty"`
	Type              []string          `json:"type,omitempty"`
	Enum              []string          `json:"enum,omitempty"`
	Pattern           string            `json:"pattern,omitempty"`
	Minimum           *int              `json:"minimum,omitempty"`
	AnyOf             []schema          `json:"anyOf,omitempty"`
	Items             *schema           `json:"items,omitempty"`
	Required          []string          `json:"required,omitempty"`
	Properties        map[string]schema `json:"properties,omitempty"`
	PatternProperties map[string]schema `json:"patternProperties,omitempty"`
	Additional        *bool             `json:"additionalProperties,omitempty"`
}

const codePattern = `^([Kk][Nn][Vv])?[0-9]{4}$`

func typed(types ...string) schema { return schema{Type: types} }

func (s schema) described(text string) schema {
	s.Description = text
	return s
}

func object(properties map[string]schema, required ...string) schema {
	return schema{Type: []string{"object"}, Properties: properties, Required: required, Additional: new(false)}
}

// listOf also allows the comma-separated spelling.
func listOf(item schema) schema { return schema{Type: []string{"array", "string"}, Items: &item} }

func settingSchema(d settings.Definition) schema {
	// A bare 1.30 is read as text.
	value := typed("string", "number")
	if d.Choices != nil {
		value = schema{Enum: d.Choices}
	}
	switch d.Type {
	case settings.List:
		return listOf(value)
	case settings.Boolean:
		return typed("boolean")
	case settings.Number:
		return schema{Type: []string{"integer"}, Minimum: new(0)}
	default:
		return value
	}
}

func configSchema() (string, error) {
	grade := schema{Enum: []string{string(diag.Error), string(diag.Warning)}}
	severity := object(map[string]schema{})
	severity.PatternProperties = map[string]schema{codePattern: grade}
	var ids []string
	for _, rule := range analysis.All() {
		ids, severity.Properties[string(rule.ID)] = append(ids, string(rule.ID)), grade.described(rule.Summary())
	}
	text := typed("string")
	ignore := object(map[string]schema{
		"rules":     listOf(schema{AnyOf: []schema{{Enum: ids}, {Type: []string{"string", "integer"}, Pattern: codePattern}}}).described("the rule ids or codes to hide"),
		"files":     listOf(text).described("globs of the files to hide them in"),
		"fields":    listOf(text).described("the fields to hide them in; [*] is any index and * any key"),
		"kind":      text.described("the object's kind; * matches any text"),
		"namespace": text.described("the object's namespace; * matches any text"),
		"name":      text.described("the object's name; * matches any text"),
		"reason":    text.described("why the findings do not matter"),
	}, "rules", "reason")
	spec := map[string]schema{
		"ignore":   {Description: "findings to hide", Type: []string{"array"}, Items: &ignore},
		"severity": severity.described("the severity of findings, by rule id or code"),
	}
	crdSource := object(map[string]schema{
		"url":   text.described("a Git repository"),
		"ref":   typed("string", "number").described("a branch, tag or commit; the default branch if unset"),
		"paths": listOf(text).described("the files, directories and globs to search; all if unset"),
	}, "url")
	spec["crdSources"] = schema{Description: "where knvet crds pull looks first", Type: []string{"array"}, Items: &crdSource}
	for _, d := range settings.Definitions {
		spec[d.Field()] = settingSchema(d).described(d.Doc)
	}
	layer := map[string]schema{}
	for key := range spec {
		layer[key] = schema{Ref: "#/properties/spec/properties/" + key}
	}
	entry := func(own map[string]schema, required ...string) schema {
		maps.Copy(own, layer)
		return schema{Type: []string{"array"}, Items: new(object(own, required...))}
	}
	spec["fleet"] = entry(map[string]schema{
		"name":   text.described("the cluster's name"),
		"labels": typed("object").described("its labels, for cluster selectors and generators"),
		"syncs":  entry(map[string]schema{"path": text.described("the directory or file that is applied")}, "path").described("its entry points"),
	}, "name").described("the clusters, each with its settings and entry points")
	spec["sources"] = schema{Description: "directories that stand for other repositories", Type: []string{"array"}, Items: new(object(map[string]schema{
		"url": text.described("the repository's URL"), "path": text.described("the directory that stands for it"),
	}, "url", "path"))}
	root := object(map[string]schema{
		"apiVersion": {Enum: []string{settings.APIVersion}},
		"kind":       {Enum: []string{settings.Kind}},
		"metadata":   typed("object").described(`inside a package, needs the annotation config.kubernetes.io/local-config: "true"`),
		"spec":       object(spec),
	}, "apiVersion", "kind")
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "The settings of knvet"
	var out strings.Builder
	err := format.WriteJSON(&out, root)
	return out.String(), err
}
