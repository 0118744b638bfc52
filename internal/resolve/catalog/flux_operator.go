package catalog

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// AllowFluxOperator adds to a schema what the Flux Operator adds as it installs Flux's CRDs: its own
// kinds, as what an Alert or a Receiver may name. The maker's CRD alone would refuse them.
func AllowFluxOperator(root map[string]any, gvk schema.GroupVersionKind) {
	list := map[string]string{"Alert": "eventSources", "Receiver": "resources"}[gvk.Kind]
	field, _, _ := unstructured.NestedFieldNoCopy(root, "properties", "spec", "properties", list, "items", "properties", "kind")
	kind, _ := field.(map[string]any)
	allowed, _ := kind["enum"].([]any)
	if gvk.Group != "notification.toolkit.fluxcd.io" || allowed == nil {
		return
	}
	for _, name := range []any{"FluxInstance", "ResourceSet", "ResourceSetInputProvider"} {
		if !slices.Contains(allowed, name) {
			allowed = append(allowed, name)
		}
	}
	kind["enum"] = allowed
}
