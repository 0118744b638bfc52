package apiserver

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/builtin"
	"github.com/knvet/knvet/internal/check/apiserver/custom"
)

// Create returns what the server says when the object is applied and does not exist yet.
// A built-in kind that the release does not have is unchecked.
func Create(request Request) Verdict {
	verdict := withKind(request, func(k api.Kind) Verdict { return k.Create(request) })
	if request.Definition != nil {
		// The limits hold with or without a schema.
		verdict.Faults = append(verdict.Faults, api.SizeFaults(request, nil)...)
	}
	return verdict
}

// Defaulted returns a built-in object as admission would see it, in the version of its manifest.
// It returns false if the object does not decode, or the libraries no longer have that version.
func Defaulted(request Request) (object runtime.Object, ok bool) {
	withKind(request, func(k api.Kind) Verdict {
		if k, is := k.(*builtin.Kind); is {
			object, ok = k.Defaulted(request)
		}
		return Verdict{}
	})
	return object, ok
}

// DefaultedCustom returns a custom resource as admission would see it.
// It returns false if the object does not decode, or there is no schema for it.
func DefaultedCustom(request Request) (content map[string]any, ok bool) {
	withKind(request, func(k api.Kind) Verdict {
		if k, is := k.(*custom.Kind); is {
			content, ok = k.Defaulted(request)
		}
		return Verdict{}
	})
	return content, ok
}
