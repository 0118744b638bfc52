package plugin

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

// Content is an object as a policy reads it.
type Content = map[string]any

// Content returns a copy of Object in a version of its kind, or nil.
func (r *Request) Content(version schema.GroupVersionKind) Content {
	object := r.Object()
	if object == nil {
		return nil
	}
	var content Content
	if custom, isCustom := object.(*unstructured.Unstructured); isCustom {
		content = runtime.DeepCopyJSON(custom.Object)
	} else {
		content = toContent(Convert(object, version))
	}
	content["apiVersion"], content["kind"] = version.ToAPIVersionAndKind()
	return content
}

// Stored returns a source as the server holds it, in a version of its kind. It is nil for a manifest that does not decode.
func (c *Cluster) Stored(s Source, version schema.GroupVersionKind) Content {
	r := c.NewRequest(s)
	content := r.Content(version)
	if s.Live {
		content = withRecord(content, r.Tree())
		markWithheld(content)
	}
	if s.Live && s.Is(known.Secret) {
		content["data"] = Unknown(unknownSecret)
	}
	markUnknown(content, s.Unknown)
	return content
}

// withRecord keeps what the server has given a live object, which decoding takes away.
func withRecord(decoded Content, live *tree.Node) Content {
	if decoded == nil {
		return live.Object()
	}
	for _, key := range []string{"metadata", "status"} {
		if node := live.Get(key); node.IsSet() {
			decoded[key] = node.Plain()
		}
	}
	return decoded
}

// Convert returns a built-in object in another version, by way of the internal one as the server does.
func Convert(object runtime.Object, version schema.GroupVersionKind) runtime.Object {
	if object.GetObjectKind().GroupVersionKind() == version {
		return object
	}
	internal, err := legacyscheme.Scheme.ConvertToVersion(object, runtime.InternalGroupVersioner)
	if err != nil {
		return object // CRDs and APIServices belong to other schemes, and have one version.
	}
	converted, err := legacyscheme.Scheme.ConvertToVersion(internal, version.GroupVersion())
	if err != nil {
		return object
	}
	return converted
}

func toContent(object any) Content {
	converted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	utilruntime.Must(err)
	return converted
}

// child returns the map under a key, which it adds if there is none.
func child(parent Content, key string) Content {
	found, isMap := parent[key].(Content)
	if !isMap {
		found = Content{}
		parent[key] = found
	}
	return found
}
