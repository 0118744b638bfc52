package merge

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/knvet/knvet/internal/check/apiserver/api"
)

// serverSide forces conflicts, as Config Sync does.
func serverSide(rules api.MergeRules, live api.Live, previous map[string]any, stored, manifest *unstructured.Unstructured) (Result, error) {
	var entries []metav1.ManagedFieldsEntry
	if err := live.Object.Get("metadata", "managedFields").Decode(&entries); err != nil {
		return Result{}, err
	}
	manager, exact := "knvet", live.Adopts && len(entries) > 0
	for i, entry := range entries {
		entries[i].APIVersion = rules.GVK.GroupVersion().String()
		if isOwnApply(entry, live) {
			manager, exact = entry.Manager, true
		}
	}
	stored.SetManagedFields(entries)
	manifest.SetGroupVersionKind(rules.GVK)
	fields, err := managedfields.NewDefaultCRDFieldManager(rules.Types(), sameVersion{},
		unstructuredscheme.NewUnstructuredDefaulter(), unstructuredscheme.NewUnstructuredCreator(), rules.GVK, rules.GVK.GroupVersion(), "", nil)
	if err != nil {
		return Result{}, err
	}
	if previous != nil {
		last, empty := &unstructured.Unstructured{Object: previous}, &unstructured.Unstructured{}
		last.SetGroupVersionKind(rules.GVK)
		last.SetManagedFields(nil)
		empty.SetGroupVersionKind(rules.GVK)
		// What does not fit the schema of today leaves the earlier fields in place.
		if created, err := fields.Apply(empty, last, manager, true); err == nil {
			stored.SetManagedFields(created.(*unstructured.Unstructured).GetManagedFields())
			exact = true
		}
	}
	result, err := fields.Apply(stored, manifest, manager, true)
	if err != nil {
		return Result{}, err
	}
	merged := result.(*unstructured.Unstructured)
	merged.SetManagedFields(nil)
	return Result{api.MustTree(merged.Object), exact}, nil
}

// sameVersion converts nothing: both objects are in one version before they are merged.
type sameVersion struct{ runtime.ObjectConvertor }

func (sameVersion) ConvertToVersion(object runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return object, nil
}

func isOwnApply(entry metav1.ManagedFieldsEntry, live api.Live) bool {
	return entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == "" && slices.Contains(live.Managers, entry.Manager)
}
