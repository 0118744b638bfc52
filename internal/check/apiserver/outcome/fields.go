package outcome

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/read/tree"
)

func nameOf(step fieldpath.PathElement) string {
	if step.FieldName == nil {
		return ""
	}
	return *step.FieldName
}

// isUsers leaves out the status, and the metadata that the server or the applier writes.
func isUsers(path fieldpath.Path) bool {
	if nameOf(path[0]) != "metadata" {
		return !slices.Contains([]string{"apiVersion", "kind", "status"}, nameOf(path[0]))
	}
	return len(path) > 2 && slices.Contains([]string{"labels", "annotations", "finalizers"}, nameOf(path[1])) && nameOf(path[2]) != corev1.LastAppliedConfigAnnotation
}

func hasAncestorIn(set *fieldpath.Set, path fieldpath.Path) bool {
	for length := 1; length < len(path); length++ {
		if set.Has(path[:length]) {
			return true
		}
	}
	return false
}

// isZero recognises a value that the server cannot tell from none.
func isZero(n *tree.Node) bool {
	return !n.IsSet() || len(n.Children) == 0 && (!api.IsScalar(n) || reflect.ValueOf(n.Plain()).IsZero())
}

// holds reports whether a stored value has all that the manifest's has.
func holds(stored, written *tree.Node) bool {
	switch written.Kind() {
	case tree.Map:
		return stored != nil && !slices.ContainsFunc(written.Children, func(field tree.Node) bool { return !isZero(&field) && !holds(stored.Get(field.Key), &field) })
	case tree.List:
		return slices.EqualFunc(stored.Items(), written.Children, func(a, b tree.Node) bool { return holds(&a, &b) })
	default:
		return stored.Kind() == written.Kind() && stored.Plain() == written.Plain()
	}
}
