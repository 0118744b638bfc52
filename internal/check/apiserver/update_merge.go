package apiserver

import (
	"encoding/json"
	"errors"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/knvet/knvet/internal/read/tree"
)

// mergeRules is what the two ways to apply need to know of a kind.
type mergeRules struct {
	gvk   schema.GroupVersionKind
	types func() managedfields.TypeConverter
	// patching is nil for a custom kind, whose lists client-side apply replaces whole.
	patching strategicpatch.LookupPatchMeta
}

// mergeResult is a manifest merged into a live object.
type mergeResult struct {
	object *tree.Node
	// exact is set if the snapshot shows what the applier set last time, and so
	// what it removes now. Otherwise the object may keep fields that it would not.
	exact bool
}

// apply merges as the applier would. It uses up stored and manifest.
func (m mergeRules) apply(request Request, live Live, stored, manifest map[string]any) (mergeResult, error) {
	if request.ServerSide {
		return m.serverSide(live, &unstructured.Unstructured{Object: stored}, &unstructured.Unstructured{Object: manifest})
	}
	metadata := live.Object.Get("metadata")
	lastApplied := metadata.Get("annotations", corev1.LastAppliedConfigAnnotation).Str()
	if live.Applied {
		// A tree always encodes.
		text, _ := json.Marshal(lastManifest(live))
		lastApplied = string(text)
	}
	merged, err := m.clientSide([]byte(lastApplied), manifest, stored)
	if err != nil {
		return mergeResult{}, err
	}
	object, _, err := tree.ParseJSON(merged)
	return mergeResult{object, lastApplied != ""}, err
}

// lastManifest returns the content of an Applied object, whose status the applier did not send.
func lastManifest(live Live) map[string]any {
	content := live.Object.Object()
	delete(content, "status")
	return content
}

func (m mergeRules) clientSide(lastApplied []byte, manifest, stored map[string]any) ([]byte, error) {
	modified, manifestErr := json.Marshal(manifest)
	current, storedErr := json.Marshal(stored)
	if err := errors.Join(manifestErr, storedErr); err != nil {
		return nil, err
	}
	if m.patching == nil {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(lastApplied, modified, current)
		if err != nil {
			return nil, err
		}
		return jsonpatch.MergePatch(current, patch)
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(lastApplied, modified, current, m.patching, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, m.patching)
}

// serverSide forces conflicts, as Config Sync does.
func (m mergeRules) serverSide(live Live, stored, manifest *unstructured.Unstructured) (mergeResult, error) {
	var entries []metav1.ManagedFieldsEntry
	if err := live.Object.Get("metadata", "managedFields").Decode(&entries); err != nil {
		return mergeResult{}, err
	}
	manager, exact := "knvet", false
	for i, entry := range entries {
		entries[i].APIVersion = m.gvk.GroupVersion().String()
		if entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == "" && slices.Contains(live.Managers, entry.Manager) {
			manager, exact = entry.Manager, true
		}
	}
	stored.SetManagedFields(entries)
	manifest.SetGroupVersionKind(m.gvk)
	fields, err := managedfields.NewDefaultCRDFieldManager(m.types(), sameVersion{},
		unstructuredscheme.NewUnstructuredDefaulter(), unstructuredscheme.NewUnstructuredCreator(), m.gvk, m.gvk.GroupVersion(), "", nil)
	if err != nil {
		return mergeResult{}, err
	}
	if live.Applied {
		last, empty := &unstructured.Unstructured{Object: lastManifest(live)}, &unstructured.Unstructured{}
		last.SetGroupVersionKind(m.gvk)
		last.SetManagedFields(nil)
		empty.SetGroupVersionKind(m.gvk)
		// What does not fit the schema of today leaves the earlier fields in place.
		if created, err := fields.Apply(empty, last, manager, true); err == nil {
			stored.SetManagedFields(created.(*unstructured.Unstructured).GetManagedFields())
			exact = true
		}
	}
	result, err := fields.Apply(stored, manifest, manager, true)
	if err != nil {
		return mergeResult{}, err
	}
	merged := result.(*unstructured.Unstructured)
	merged.SetManagedFields(nil)
	return mergeResult{mustTree(merged.Object), exact}, nil
}

// sameVersion converts nothing: both objects are in one version before they are merged.
type sameVersion struct{ runtime.ObjectConvertor }

func (sameVersion) ConvertToVersion(object runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return object, nil
}
