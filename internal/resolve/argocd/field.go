package argocd

import (
	"maps"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// field is a part of an object, present or not, with the path that leads to it.
// Types are left to the object's CRD: a value of the wrong one counts as absent.
type field struct {
	*tree.Node
	object *manifest.Object
	path   diag.Path
}

func rootOf(object *manifest.Object) field { return field{Node: object.Tree(), object: object} }

func (f field) get(keys ...string) field { return field{f.Get(keys...), f.object, f.path.Key(keys...)} }

// each returns the items of the list that the keys lead to.
func (f field) each(keys ...string) []field {
	list := f.get(keys...)
	items := make([]field, len(list.Items()))
	for i := range items {
		items[i] = field{&list.Children[i], f.object, list.path.Index(i)}
	}
	return items
}

// text returns a scalar as it is written.
func (f field) text(keys ...string) string {
	if node := f.Get(keys...); node.IsSet() {
		return node.Text
	}
	return ""
}

func (f field) texts(keys ...string) (texts []string) {
	for _, item := range f.each(keys...) {
		texts = append(texts, item.text())
	}
	return texts
}

// or returns the other field if this one has no text.
func (f field) or(other field) field {
	if f.text() == "" {
		return other
	}
	return f
}

func (f field) forHelm() helm.Field { return helm.Field{Object: f.object, Path: f.path} }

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
		if merged[key] = mergePatch(merged[key], value); value == nil {
			delete(merged, key)
		}
	}
	return merged
}
