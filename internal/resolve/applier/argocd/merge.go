package argocd

import (
	"maps"

	"github.com/knvet/knvet/internal/read/tree"
)

// isZero reports whether a node holds nothing but empty values, which Argo CD drops.
func isZero(node *tree.Node) bool {
	for i := range node.Fields() {
		if !isZero(&node.Children[i]) {
			return false
		}
	}
	return len(node.Items()) == 0 && node.Str() == "" && !node.Bool() && node.Float() == 0
}

// mergePatch applies a JSON merge patch. It changes neither argument.
func mergePatch(base, patch any) any {
	fields, isMap := patch.(map[string]any)
	if !isMap {
		return patch
	}
	merged := map[string]any{}
	if old, isMap := base.(map[string]any); isMap {
		maps.Copy(merged, old)
	}
	for key, value := range fields {
		if value == nil {
			delete(merged, key)
		} else {
			merged[key] = mergePatch(merged[key], value)
		}
	}
	return merged
}
