package record

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/depends"
)

// statusMatters lists the kinds whose status is read: by update validation, or for a quota by admission.
var statusMatters = []string{"CustomResourceDefinition.apiextensions.k8s.io", "Job.batch", "PersistentVolumeClaim", "ResourceQuota"}

// harmless are the annotations that stay on what holds a Secret. Any other may be some tool's copy or hash of it.
var harmless = []string{
	known.OwningInventory, known.OnRemove, known.Deletion, known.Mutation, known.Managed,
	known.ManagerMark, known.ResourceIDMark, depends.On, corev1.ServiceAccountNameKey,
}

// scrub removes Secrets' values, and what changes on a cluster without bearing on any check.
func scrub(object *unstructured.Unstructured) {
	object.SetResourceVersion("")
	object.SetGeneration(0)
	object.SetCreationTimestamp(metav1.Time{})
	if !slices.Contains(statusMatters, object.GroupVersionKind().GroupKind().String()) {
		delete(object.Object, "status")
	}
	entries := slices.DeleteFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "status" })
	for i := range entries {
		entries[i].Time = nil
	}
	// The server orders them by time.
	slices.SortStableFunc(entries, func(a, b metav1.ManagedFieldsEntry) int { return strings.Compare(a.Manager, b.Manager) })
	if len(entries) == 0 {
		entries = nil
	}
	object.SetManagedFields(entries)

	// An earlier manifest may have held a Secret that the object no longer does.
	var lastApplied any
	_ = json.Unmarshal([]byte(object.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &lastApplied)
	if blankSecrets(object.Object) || blankSecrets(lastApplied) {
		keepHarmlessAnnotations(object.Object)
	}
	if last, is := lastApplied.(map[string]any); is && object.GroupVersionKind().GroupKind() == known.Secret {
		keepAppliedKeys(object, last)
	}
}

// keepAppliedKeys gives a Secret a last-applied annotation that holds only keys.
// Client-side apply removes a key that was under data, and not one that was under stringData.
func keepAppliedKeys(object *unstructured.Unstructured, last map[string]any) {
	kept := map[string]map[string]string{}
	for _, field := range []string{"data", "stringData"} {
		values, _ := last[field].(map[string]any)
		for key := range values {
			if kept[field] == nil {
				kept[field] = map[string]string{}
			}
			kept[field][key] = ""
		}
	}
	// Maps of texts always encode, and scrub has left the annotations a map or none.
	text, _ := json.Marshal(kept)
	_ = unstructured.SetNestedField(object.Object, string(text), "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
}

// blankSecrets empties the values of every Secret in some content, and reports whether there was one.
func blankSecrets(content any) (found bool) {
	switch content := content.(type) {
	case []any:
		for _, item := range content {
			found = blankSecrets(item) || found
		}
	case map[string]any:
		for _, value := range content {
			found = blankSecrets(value) || found
		}
		if content["kind"] != known.Secret.Kind && content["stringData"] == nil || !isSecret(content) {
			return found
		}
		for _, field := range []string{"data", "stringData"} {
			values, _ := content[field].(map[string]any)
			for key := range values {
				values[key] = ""
			}
		}
		keepHarmlessAnnotations(content)
		return true
	}
	return found
}

func isSecret(content map[string]any) bool {
	root, err := tree.From(content)
	return err != nil || secret.Is(root)
}

func keepHarmlessAnnotations(object map[string]any) {
	metadata, _ := object["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	if maps.DeleteFunc(annotations, func(key string, _ any) bool { return !slices.Contains(harmless, key) }); len(annotations) == 0 {
		delete(metadata, "annotations")
	}
}
