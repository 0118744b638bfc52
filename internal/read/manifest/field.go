package manifest

import (
	"iter"
	"reflect"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/memo"
)

// Field is a part of an object, present or not, with the path that leads to it.
type Field struct {
	*tree.Node
	// Owner is nil for a tree that is not an object as it was read.
	Owner *Object
	Path  diag.Path
}

// Root returns the whole object as a Field.
func (o *Object) Root() Field { return Field{Node: o.Tree(), Owner: o} }

// Child follows keys through maps.
func (f Field) Child(keys ...string) Field {
	return Field{f.Get(keys...), f.Owner, f.Path.Key(keys...)}
}

// Elements returns the items of a list.
func (f Field) Elements() []Field {
	items := make([]Field, len(f.Items()))
	for i := range items {
		items[i] = Field{&f.Children[i], f.Owner, f.Path.Index(i)}
	}
	return items
}

// Each yields the items of the list that the keys lead to.
func (f Field) Each(keys ...string) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		items := f.Get(keys...).Items()
		for i := range items {
			if !yield(Field{&items[i], f.Owner, f.Path.Key(keys...).Index(i)}) {
				return
			}
		}
	}
}

// Entries returns the fields of a map.
func (f Field) Entries() []Field {
	entries := make([]Field, len(f.Fields()))
	for i := range entries {
		entries[i] = Field{&f.Children[i], f.Owner, f.Path.Key(f.Children[i].Key)}
	}
	return entries
}

// Value returns a scalar as it is written, and "" for anything else.
func (f Field) Value() string {
	if !f.IsSet() {
		return ""
	}
	return f.Text
}

// Bind reads a field into a struct. Types are left to the object's schema, so a value of the wrong one counts as
// absent and spoils nothing else.
//
// A struct's field takes the key of its name with a small first letter, or that of its key tag. It may be a string, a
// bool, a struct, a slice or pointer of those, or a Field where the place or the whole node is needed. A pointer is
// nil for an absent key. A Field named Self takes the struct's own node.
func Bind[T any](f Field) (value T) {
	bind(reflect.ValueOf(&value).Elem(), f)
	return value
}

// BindKey is Bind for a field at the top of an object. It unpacks only the parts that the struct has a field for.
func BindKey[T any](o *Object, top string) (value T) {
	into, whole := reflect.ValueOf(&value).Elem(), o.packed.Get(top)
	for i, key := range keysOf(into.Type()) {
		part := Field{whole.Get(key).Unpack(), o, diag.At(top, key)}
		if key == "self" {
			part = Field{whole.Unpack(), o, diag.At(top)}
		}
		bind(into.Field(i), part)
	}
	return value
}

func bind(into reflect.Value, f Field) {
	switch into.Kind() {
	case reflect.String:
		into.SetString(f.Value())
	case reflect.Bool:
		into.SetBool(f.Bool())
	case reflect.Pointer:
		if f.IsSet() {
			into.Set(reflect.New(into.Type().Elem()))
			bind(into.Elem(), f)
		}
	case reflect.Slice:
		items := f.Elements()
		into.Grow(len(items))
		into.SetLen(len(items))
		for i, item := range items {
			bind(into.Index(i), item)
		}
	default:
		bindStruct(into, f)
	}
}

func bindStruct(into reflect.Value, f Field) {
	if field, isField := into.Addr().Interface().(*Field); isField {
		*field = f
		return
	}
	for i, key := range keysOf(into.Type()) {
		if key == "self" {
			bind(into.Field(i), f)
		} else {
			bind(into.Field(i), f.Child(key))
		}
	}
}

var structKeys memo.Map[reflect.Type, []string]

func keysOf(structure reflect.Type) []string {
	return structKeys.Get(structure, func() (keys []string) {
		for field := range structure.Fields() {
			key, isTagged := field.Tag.Lookup("key")
			if !isTagged {
				key = strings.ToLower(field.Name[:1]) + field.Name[1:]
			}
			keys = append(keys, key)
		}
		return keys
	})
}
