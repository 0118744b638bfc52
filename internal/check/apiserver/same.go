package apiserver

import (
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/knvet/knvet/internal/check/apiserver/api"
)

// Same reports whether the server would store the request's object as it does the live one, once both have their defaults.
func Same(request Request, live Live) (same bool) {
	request.Namespace = live.Object.Get("metadata", "namespace").Str()
	withKind(request, func(k api.Kind) Verdict {
		before, after := k.Stored(request, live), k.Stored(request, Live{GVK: request.GVK, Object: request.Object, Applied: true})
		for _, content := range []map[string]any{before, after} {
			delete(content, "status")
			unstructured.RemoveNestedField(content, "metadata", "namespace")
		}
		same = before != nil && reflect.DeepEqual(before, after)
		return Verdict{}
	})
	return same
}
