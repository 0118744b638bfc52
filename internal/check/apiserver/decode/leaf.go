package decode

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"strings"
	"time"

	extensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/quantity"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// decodeLeaf returns false if the node does not decode.
func (d *Decoder) decodeLeaf(n *tree.Node, s *Shape, target reflect.Value) bool {
	kind, wanted := n.Kind(), target.IsValid()
	switch s.Name {
	case release.String:
		if kind == tree.String && wanted {
			target.SetString(n.Text)
		}
		return kind == tree.String
	case release.Int32, release.Int64:
		if kind != tree.Int {
			return false
		}
		value := n.Int()
		if s.Name == release.Int32 && value != int64(int32(value)) && !d.wraps(value) {
			return false
		}
		if wanted {
			target.SetInt(value)
		}
		return true
	case release.Bool:
		if kind == tree.Bool && wanted {
			target.SetBool(n.Bool())
		}
		return kind == tree.Bool
	case release.Number:
		if wanted {
			target.SetFloat(n.Float())
		}
		return kind == tree.Int || kind == tree.Float
	case release.IntOrString:
		if kind == tree.String {
			return store(target, intstr.FromString(n.Text))
		}
		return kind == tree.Int && n.Int() == int64(int32(n.Int())) && store(target, intstr.FromInt32(int32(n.Int())))
	case release.Quantity:
		amount, err := ParseQuantity(n)
		return err == nil && store(target, amount)
	case release.Bytes:
		return d.decodeBytes(n, target)
	case release.Time:
		moment, err := time.Parse(time.RFC3339, n.Str())
		return err == nil && store(target, metav1.NewTime(moment.Local()))
	case release.MicroTime:
		moment, err := time.Parse(metav1.RFC3339Micro, n.Str())
		return err == nil && store(target, metav1.NewMicroTime(moment.Local()))
	}
	return !wanted || d.decodeAny(n, target)
}

// store returns true, to end a chain of conditions.
func store[T any](target reflect.Value, value T) bool {
	if target.IsValid() {
		*target.Addr().Interface().(*T) = value
	}
	return true
}

// wraps reports whether the server would cut a number down to 32 bits rather than refuse it.
func (d *Decoder) wraps(value int64) bool {
	if !d.ServerSide || d.lenient {
		return false
	}
	path := d.path()
	d.add(api.Fault{Reason: api.Advice, Finding: diag.Finding{
		Path:    path,
		Message: fmt.Sprintf("%s is %d, which does not fit in 32 bits: the server takes it as %d", api.NameOf(path), value, int32(value)),
		Help:    "use a number up to 2147483647",
	}})
	return true
}

// ParseQuantity reads a quantity as the server does.
func ParseQuantity(n *tree.Node) (resource.Quantity, error) {
	if n.Kind() == tree.String {
		return quantity.Parse(strings.Trim(n.Text, " "))
	}
	var amount resource.Quantity
	return amount, n.Decode(&amount)
}

func (d *Decoder) decodeBytes(n *tree.Node, target reflect.Value) bool {
	var data []byte
	var err error
	switch {
	case n.Kind() == tree.String:
		data, err = base64.StdEncoding.DecodeString(n.Text)
	case n.Kind() == tree.List && !d.ServerSide:
		err = n.Decode(&data)
	default:
		return false
	}
	if err == nil && target.IsValid() {
		target.SetBytes(data)
	}
	return err == nil
}

// decodeAny lets a type decode itself, but walks the schemas inside a CRD, so that their faults have a place.
func (d *Decoder) decodeAny(n *tree.Node, target reflect.Value) bool {
	var nested **extensionsv1.JSONSchemaProps
	pointer := target.Addr().Interface()
	switch value := pointer.(type) {
	case *extensionsv1.CustomResourceSubresourceStatus:
		d.takesNoFields(n)
	case *extensionsv1.JSONSchemaPropsOrArray:
		nested = &value.Schema
	case *extensionsv1.JSONSchemaPropsOrBool:
		nested, value.Allows = &value.Schema, true
	}
	if nested == nil || n.Kind() != tree.Map {
		return n.Decode(pointer) == nil
	}
	*nested = &extensionsv1.JSONSchemaProps{}
	inner, wasLenient := reflect.ValueOf(*nested).Elem(), d.lenient
	d.lenient = true
	top := &d.stack[len(d.stack)-1]
	top.Shape = ShapeOf(d.Release, "apiextensions.v1.JSONSchemaProps", inner.Type())
	d.decodeStructure(n, top.Shape, inner)
	d.lenient = wasLenient
	return true
}

// takesNoFields covers an empty structure, whose schema server-side apply takes to allow anything.
func (d *Decoder) takesNoFields(n *tree.Node) {
	reason := api.UnknownField
	if d.ServerSide {
		reason = api.Dropped
	}
	for _, child := range n.Fields() {
		d.add(api.Fault{Reason: reason, Finding: diag.Finding{
			Path:    d.path().Key(child.Key),
			Message: fmt.Sprintf("unknown field %q in %s", child.Key, n.Key),
			Help:    "write " + n.Key + ": {}",
		}})
	}
}
