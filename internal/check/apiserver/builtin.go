package apiserver

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	endpoints "k8s.io/apiserver/pkg/endpoints/request"

	"github.com/knvet/knvet/internal/kube/release"
)

// builtin is all that it takes to handle one built-in kind on one release.
type builtin struct {
	release.Kind
	shape  *shape
	scheme *runtime.Scheme
	// strategy is nil for a kind whose code the libraries no longer have.
	strategy strategy
	// external is the version whose Go type stands for the kind's.
	external schema.GroupVersion
}

type builtinKey struct {
	release release.Minor
	gvk     schema.GroupVersionKind
}

var builtins sync.Map

// builtinOf returns false unless the release serves the kind.
func builtinOf(m release.Minor, gvk schema.GroupVersionKind) (*builtin, bool) {
	if cached, found := builtins.Load(builtinKey{m, gvk}); found {
		return cached.(*builtin), true
	}
	kind, served := m.Lookup(gvk)
	if !served {
		return nil, false
	}
	b := &builtin{Kind: kind, scheme: schemeOf(gvk.Group), strategy: strategies()[gvk.Kind], external: gvk.GroupVersion()}
	// A version that has lost its Go type borrows its successor's, field by field.
	if successor, found := release.Newest.Successor(gvk); found && !b.scheme.Recognizes(gvk) {
		b.external = successor.GVK().GroupVersion()
	}
	var goType reflect.Type
	if object, err := b.scheme.New(b.external.WithKind(gvk.Kind)); err == nil && b.strategy != nil {
		goType = reflect.TypeOf(object)
	}
	b.shape = shapeOf(m, kind.Type, goType)
	builtins.Store(builtinKey{m, gvk}, b)
	return b, true
}

// decode returns the request's object in its external version, without defaults.
// It is nil for a kind that has no strategy.
func (b *builtin) decode(d *decoder) runtime.Object {
	if b.shape.goType == nil {
		d.decodeRoot(b.shape, reflect.Value{})
		return nil
	}
	object := reflect.New(b.shape.goType)
	d.decodeRoot(b.shape, object.Elem())
	return object.Interface().(runtime.Object)
}

// toInternal applies the defaults and converts. It uses up its argument.
func (b *builtin) toInternal(external runtime.Object) (runtime.Object, error) {
	b.scheme.Default(external)
	return b.scheme.UnsafeConvertToVersion(external, runtime.InternalGroupVersioner)
}

func (b *builtin) toExternal(internal runtime.Object) (runtime.Object, error) {
	external, err := b.scheme.ConvertToVersion(internal, b.external)
	if err != nil {
		return nil, fmt.Errorf("converting to %s: %w", b.external, err)
	}
	return external, nil
}

// context is what a strategy expects of a request.
func (b *builtin) context(verb, namespace string) context.Context {
	return endpoints.WithRequestInfo(endpoints.WithNamespace(context.Background(), namespace), &endpoints.RequestInfo{
		IsResourceRequest: true, Verb: verb, Namespace: namespace,
		APIGroup: b.external.Group, APIVersion: b.external.Version, Resource: b.Resource,
	})
}
