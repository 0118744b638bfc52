package admission

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// content is an object as CEL reads it.
type content = map[string]any

// stored returns an object as the server holds it, defaulted and in the wanted version, or nil.
func (c *cluster) stored(gvk schema.GroupVersionKind, root *tree.Node, namespace string, wanted schema.GroupVersionKind, mutate func(runtime.Object)) content {
	request := apiserver.Request{Features: c.Features, GVK: gvk, Object: root, Namespace: namespace}
	object := root.Object()
	switch kind := c.Catalog.Lookup(gvk); {
	case kind.Availability != catalog.Served:
	case kind.CRD != nil:
		request.Definition = c.server.Definition(kind.CRD)
		object, _ = apiserver.DefaultedCustom(request)
	default:
		defaulted, decoded := apiserver.Defaulted(request)
		if !decoded {
			return nil
		}
		object = toContent(convert(defaulted, wanted, mutate))
	}
	if object != nil {
		object["apiVersion"], object["kind"] = wanted.ToAPIVersionAndKind()
		if namespace != "" {
			metadataOf(object)["namespace"] = namespace
		}
	}
	return object
}

// recorded is stored for a live object, which keeps what the server has given it.
func (c *cluster) recorded(live *manifest.Object, wanted schema.GroupVersionKind) content {
	root := live.Tree()
	object := c.stored(live.GVK, root, live.Namespace, wanted, nil)
	if object == nil {
		object = root.Object()
	}
	for _, key := range []string{"metadata", "status"} {
		if node := root.Get(key); node.IsSet() {
			object[key] = node.Plain()
		}
	}
	if live.Is(known.Secret) {
		object["data"] = unknown(unknownSecret)
	}
	return object
}

// convert goes by way of the internal version, as the server does.
func convert(object runtime.Object, wanted schema.GroupVersionKind, mutate func(runtime.Object)) runtime.Object {
	internal, err := legacyscheme.Scheme.ConvertToVersion(object, runtime.InternalGroupVersioner)
	if err != nil {
		return object // CRDs and APIServices belong to other schemes, and have one version.
	}
	if mutate != nil {
		mutate(internal)
	}
	converted, err := legacyscheme.Scheme.ConvertToVersion(internal, wanted.GroupVersion())
	if err != nil {
		return object
	}
	return converted
}

// mutate does to a Pod what LimitRanger and the ServiceAccount plugin have done by the time policies run.
func (r *request) mutate(object runtime.Object) {
	if pod, isPod := object.(*core.Pod); isPod {
		applyLimitDefaults(r.ranges(), pod)
		if pod.Spec.ServiceAccountName == "" {
			pod.Spec.ServiceAccountName = "default"
		}
	}
}

func toContent(object any) content {
	converted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	must(err)
	return converted
}

func metadataOf(object content) content { return child(object, "metadata") }

// child returns the map under a key, which it adds if there is none.
func child(parent content, key string) content {
	found, isMap := parent[key].(content)
	if !isMap {
		found = content{}
		parent[key] = found
	}
	return found
}
