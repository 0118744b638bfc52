// Package merge applies a manifest to a live object, client-side or server-side.
package merge

import (
	"encoding/base64"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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

// Apply merges as the applier would. It uses up stored and manifest. The error may be a *PatchError.
func Apply(rules api.MergeRules, request api.Request, live api.Live, stored, manifest map[string]any) (Result, error) {
	switch manifest = asSent(request, live, manifest); {
	case request.Replace:
		return Result{api.MustTree(manifest), true}, nil
	case request.ServerSide:
		return serverSide(rules, live, lastManifest(request, live), &unstructured.Unstructured{Object: stored}, &unstructured.Unstructured{Object: manifest})
	default:
		return clientSide(rules, request, lastManifest(request, live), stored, manifest)
	}
}

// lastManifest returns what the applier sent last, or nil if only the managed fields can tell.
func lastManifest(request api.Request, live api.Live) map[string]any {
	if live.Applied {
		content := live.Object.Object()
		delete(content, "status")
		return asSent(request, live, content)
	}
	if request.ServerSide || request.NoLastApplied {
		return nil
	}
	text := live.Object.Get("metadata", "annotations", corev1.LastAppliedConfigAnnotation).Str()
	if last, _, err := tree.ParseJSON([]byte(text)); err == nil && last.Kind() == tree.Map {
		return last.Object()
	}
	return nil
}

// asSent makes the changes that the applier makes to a manifest.
func asSent(request api.Request, live api.Live, manifest map[string]any) map[string]any {
	if texts, _ := manifest["stringData"].(map[string]any); live.FoldsStringData && api.IsSecret(request) && len(texts) > 0 {
		data, _ := manifest["data"].(map[string]any)
		if data == nil {
			data = map[string]any{}
		}
		for key, value := range texts {
			text, _ := value.(string)
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
		}
		manifest["data"] = data
		delete(manifest, "stringData")
	}
	// Client-side apply adds an annotation of its own, and so never deletes the whole map.
	if metadata, is := manifest["metadata"].(map[string]any); is && metadata["annotations"] == nil && !request.ServerSide && !request.NoLastApplied {
		metadata["annotations"] = map[string]any{}
	}
	return manifest
}
