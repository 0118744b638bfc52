// Package builtin runs the server's own code on the kinds that Kubernetes has built in.
package builtin

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	endpoints "k8s.io/apiserver/pkg/endpoints/request"

	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/check/apiserver/registry"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/support/memo"
)

// Kind is all that it takes to handle one built-in kind on one release.
type Kind struct {
	table  release.Kind
	shape  *decode.Shape
	scheme *runtime.Scheme
	// strategy is nil for a kind whose code is not available.
	strategy registry.Strategy
	// external is the version whose Go type stands for the kind's.
	external schema.GroupVersion
}

type kindKey struct {
	release release.Minor
	gvk     schema.GroupVersionKind
}

var kinds memo.Map[kindKey, *Kind]

// Lookup returns false unless the release has the kind, if only as an API that is off by default.
func Lookup(m release.Minor, gvk schema.GroupVersionKind) (*Kind, bool) {
	k := kinds.Get(kindKey{m, gvk}, func() *Kind { return newKind(m, gvk) })
	return k, k != nil
}

func newKind(m release.Minor, gvk schema.GroupVersionKind) *Kind {
	kind, exists := m.Has(gvk)
	if !exists {
		return nil
	}
	k := &Kind{table: kind, scheme: registry.Scheme(gvk.Group), strategy: registry.StrategyOf(gvk.Kind), external: gvk.GroupVersion()}
	// A version that has lost its Go type borrows its successor's, field by field. An alpha version is too unlike it.
	if successor, found := release.Newest.Successor(gvk); found && !k.scheme.Recognizes(gvk) && !strings.Contains(gvk.Version, "alpha") {
		k.external = successor.GVK().GroupVersion()
	}
	var goType reflect.Type
	if object, err := k.scheme.New(k.external.WithKind(gvk.Kind)); err == nil && k.strategy != nil {
		goType = reflect.TypeOf(object)
	} else {
		k.strategy = nil
	}
	k.shape = decode.ShapeOf(m, kind.Type, goType)
	return k
}

// decodeExternal returns the request's object in its external version, without defaults.
// It is nil for a kind that has no strategy.
func (k *Kind) decodeExternal(d *decode.Decoder) runtime.Object {
	if k.shape.GoType == nil {
		d.Root(k.shape, reflect.Value{})
		return nil
	}
	object := reflect.New(k.shape.GoType)
	d.Root(k.shape, object.Elem())
	return object.Interface().(runtime.Object)
}

// toInternal applies the defaults and converts. It uses up its argument.
func (k *Kind) toInternal(external runtime.Object) (runtime.Object, error) {
	k.scheme.Default(external)
	return k.scheme.UnsafeConvertToVersion(external, runtime.InternalGroupVersioner)
}

func (k *Kind) toExternal(internal runtime.Object) (runtime.Object, error) {
	external, err := k.scheme.ConvertToVersion(internal, k.external)
	if err != nil {
		return nil, fmt.Errorf("converting to %s: %w", k.external, err)
	}
	return external, nil
}

// context is what a strategy expects of a request.
func (k *Kind) context(verb, namespace string) context.Context {
	return endpoints.WithRequestInfo(endpoints.WithNamespace(context.Background(), namespace), &endpoints.RequestInfo{
		IsResourceRequest: true, Verb: verb, Namespace: namespace,
		APIGroup: k.external.Group, APIVersion: k.external.Version, Resource: k.table.Resource,
	})
}
