// Package merge applies a manifest to a live object, client-side or server-side.
package merge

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
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/read/tree"
)

// Result is a manifest merged into a live object.
type Result struct {
	Object *tree.Node
	// Exact is set if the snapshot shows what the applier set last time, and so
	// what it removes now. Otherwise the object may keep fields that it would not.
	Exact bool
}

// Apply merges as the applier would. It uses up stored and manifest.
func Apply(rules api.MergeRules, request api.Request, live api.Live, stored, manifest map[string]any) (Result, error) {
	if request.ServerSide {
		return serverSide(rules, live, &unstructured.Unstructured{Object: stored}, &unstructured.Unstructured{Object: manifest})
	}
	metadata := live.Object.Get("metadata")
	lastApplied := metadata.Get("annotations", corev1.LastAppliedConfigAnnotation).Str()
	if live.Applied {
		// A tree always encodes.
		text, _ := json.Marshal(lastManifest(live))
		lastApplied = string(text)
	}
	merged, err := clientSide(rules, []byte(lastApplied), manifest, stored)
	if err != nil {
		return Result{}, err
	}
	object, _, err := tree.ParseJSON(merged)
	return Result{object, lastApplied != ""}, err
}

// lastManifest returns the content of an Applied object, whose status the applier did not send.
func lastManifest(live api.Live) map[string]any {
	content := live.Object.Object()
	delete(content, "status")
	return content
}

func clientSide(rules api.MergeRules, lastApplied []byte, manifest, stored map[string]any) ([]byte, error) {
	modified, manifestErr := json.Marshal(manifest)
	current, storedErr := json.Marshal(stored)
	if err := errors.Join(manifestErr, storedErr); err != nil {
		return nil, err
	}
	if rules.Patching == nil {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(lastApplied, modified, current)
		if err != nil {
			return nil, err
		}
		return jsonpatch.MergePatch(current, patch)
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(lastApplied, modified, current, rules.Patching, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, rules.Patching)
}

// serverSide forces conflicts, as Config Sync does.
func serverSide(rules api.MergeRules, live api.Live, stored, manifest *unstructured.Unstructured) (Result, error) {
	var entries []metav1.ManagedFieldsEntry
	if err := live.Object.Get("metadata", "managedFields").Decode(&entries); err != nil {
		return Result{}, err
	}
	manager, exact := "knvet", live.Adopts && len(entries) > 0
	for i, entry := range entries {
		entries[i].APIVersion = rules.GVK.GroupVersion().String()
		if entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == "" && slices.Contains(live.Managers, entry.Manager) {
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
	if live.Applied {
		last, empty := &unstructured.Unstructured{Object: lastManifest(live)}, &unstructured.Unstructured{}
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
