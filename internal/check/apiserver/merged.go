package apiserver

import (
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/merge"
	"github.com/knvet/knvet/internal/read/tree"
)

// Merged returns what admission sees when the object is applied over a live one, or nil if they cannot be merged.
func Merged(request Request, live Live) (object *tree.Node) {
	request.Namespace = live.Object.Get("metadata", "namespace").Str()
	withKind(request, func(k api.Kind) Verdict {
		if stored := k.Stored(request, live); stored != nil {
			manifest, _ := decodable(request.Object, nil)
			if merged, err := merge.Apply(k.MergeRules(), request, live, stored, manifest); err == nil {
				object = merged.Object
			}
		}
		return Verdict{}
	})
	return object
}

// Stored returns what the server holds once the object is applied over a live one, or nil if that cannot be told.
func Stored(request Request, live Live) (content map[string]any) {
	if merged := Merged(request, live); merged != nil {
		withKind(request, func(k api.Kind) Verdict {
			content = k.ValidateUpdate(request, merged, api.MustTree(k.Stored(request, live))).Content
			return Verdict{}
		})
	}
	return content
}

// TypeConverter says how the lists and maps of the request's kind are merged. Without a schema, lists are
// replaced whole.
func TypeConverter(request Request) managedfields.TypeConverter {
	converter := managedfields.NewDeducedTypeConverter()
	withKind(request, func(k api.Kind) Verdict {
		converter = k.MergeRules().Types()
		return Verdict{}
	})
	return converter
}
