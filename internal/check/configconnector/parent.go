package configconnector

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/knvet/knvet/internal/read/tree"
)

// parentRefs are the fields that say what a resource belongs to.
var parentRefs = []string{"projectRef", "folderRef", "organizationRef", "billingAccountRef"}

// needsParentRef reports whether a schema demands projectRef, alone or as one of the parentRefs.
func needsParentRef(spec *tree.Node) bool {
	choices := spec.Get("oneOf").Items()
	return requires(spec, "projectRef") || slices.ContainsFunc(choices, func(choice tree.Node) bool { return requires(&choice, "projectRef") }) &&
		!slices.ContainsFunc(choices, func(choice tree.Node) bool { return choice.Get("not") != nil })
}

// WithOptionalParent returns the CRD as it bears on manifests. A webhook fills in a missing
// projectRef from the Namespace before the server validates, so the schema's demand for one never fails.
// A schema from a catalogue has no scope and no labels, and gets the benefit of the doubt.
func WithOptionalParent(crd *tree.Node) *tree.Node {
	if !hasWebhookLabel(crd) && crd.Get("spec", "scope").IsSet() {
		return crd
	}
	var content map[string]any
	for i, version := range crd.Get("spec", "versions").Items() {
		if !needsParentRef(version.Get("schema", "openAPIV3Schema", "properties", "spec")) {
			continue
		}
		if content == nil {
			content = crd.Object()
		}
		edited := content["spec"].(map[string]any)["versions"].([]any)[i].(map[string]any)
		spec, _, _ := unstructured.NestedFieldNoCopy(edited, "schema", "openAPIV3Schema", "properties", "spec")
		makeParentOptional(spec.(map[string]any))
	}
	if content == nil {
		return crd
	}
	// What came from a tree fits in one.
	edited, _ := tree.From(content)
	return edited
}

func makeParentOptional(spec map[string]any) {
	if required, _ := spec["required"].([]any); slices.Contains(required, any("projectRef")) {
		spec["required"] = slices.DeleteFunc(required, func(name any) bool { return name == "projectRef" })
		return
	}
	var parents []any
	for _, name := range parentRefs {
		if _, found, _ := unstructured.NestedFieldNoCopy(spec, "properties", name); found {
			parents = append(parents, map[string]any{"required": []any{name}})
		}
	}
	spec["oneOf"] = append(spec["oneOf"].([]any), map[string]any{"not": map[string]any{"anyOf": parents}})
}
