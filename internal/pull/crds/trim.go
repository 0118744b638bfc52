package crds

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

type jsonObject = map[string]any

// trim returns what the checks read of one version of a CRD, which is a small
// part of it: most is prose. It returns nil if that version has no schema.
func trim(crd *tree.Node, gvk schema.GroupVersionKind) *tree.Node {
	versions := crd.Get("spec", "versions").Items()
	i := slices.IndexFunc(versions, func(version tree.Node) bool { return version.Get("name").Str() == gvk.Version })
	if i < 0 || !versions[i].Get("schema", "openAPIV3Schema").IsSet() {
		return nil
	}
	describe := func(_, _ string) string { return "" }
	metadata := pick(crd.Get("metadata"), "name")
	if configconnector.Manages(gvk.Group) {
		describe = configconnector.ShortDescription
		if labels := pick(crd.Get("metadata", "labels"), configconnector.WebhookLabels...); len(labels) > 0 {
			metadata["labels"] = labels
		}
	}
	version := pick(&versions[i], "name", "served", "deprecated", "deprecationWarning", "subresources")
	root := versions[i].Get("schema", "openAPIV3Schema")
	trimmed := trimSchema(root, describe)
	if root.Get("properties", "status") != nil && versions[i].Get("subresources", "status").IsSet() && !hasRuleOnStatus(root) {
		// The server discards the status of what is applied.
		trimmed["properties"].(jsonObject)["status"] = jsonObject{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
	}
	catalog.AllowFluxOperator(trimmed, gvk)
	version["schema"] = jsonObject{"openAPIV3Schema": trimmed}
	spec := pick(crd.Get("spec"), "group", "scope")
	spec["names"], spec["versions"] = pick(crd.Get("spec", "names"), "kind", "plural"), []any{version}
	content := pick(crd, "apiVersion", "kind")
	content["metadata"], content["spec"] = metadata, spec
	// What came from a tree fits in one.
	definition, _ := tree.From(content)
	return definition
}

func pick(n *tree.Node, keys ...string) jsonObject {
	return n.Filter(func(field *tree.Node) bool { return slices.Contains(keys, field.Key) }).Object()
}

func hasRuleOnStatus(root *tree.Node) bool {
	return slices.ContainsFunc(root.Get("x-kubernetes-validations").Items(), func(rule tree.Node) bool {
		return slices.ContainsFunc(rule.Fields(), func(part tree.Node) bool { return strings.Contains(part.Text, "status") })
	})
}

func trimSchema(s *tree.Node, describe func(field, description string) string) jsonObject {
	trimmed := jsonObject{}
	for _, field := range s.Fields() {
		switch key := field.Key; {
		case key == "title" || key == "example" || key == "externalDocs":
		case key == "description":
			if short := describe(s.Key, field.Str()); short != "" {
				trimmed[key] = short
			}
		case key == "properties":
			properties := jsonObject{}
			for _, property := range field.Fields() {
				properties[property.Key] = trimSchema(&property, describe)
			}
			trimmed[key] = properties
		case (key == "items" || key == "additionalProperties") && field.Kind() == tree.Map:
			trimmed[key] = trimSchema(&field, describe)
		default:
			trimmed[key] = field.Plain()
		}
	}
	return trimmed
}
