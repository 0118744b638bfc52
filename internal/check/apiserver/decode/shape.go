package decode

import (
	"reflect"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/support/memo"
)

// Shape pairs a type of one release's table, which says what a manifest may
// hold, with the Go type that the newest release's code wants it in.
type Shape struct {
	release release.Minor
	Name    release.Type
	Form    Form
	// GoType is no pointer. It is nil if the libraries no longer have the type.
	GoType reflect.Type
	// Element is the shape of a list's items or a map's values.
	Element *Shape
	Members func() map[string]*Member
}

// Form names the ways in which a type can hold others.
type Form uint8

// The forms.
const (
	Leaf Form = iota
	Structure
	List
	Map
)

// Member is a field of a structure.
type Member struct {
	release.Field
	Shape *Shape
	// index finds the Go field, and is nil if there is none.
	index []int
}

type shapeKey struct {
	release release.Minor
	name    release.Type
	goType  reflect.Type
}

var shapes memo.Map[shapeKey, *Shape]

// ShapeOf returns the shape of a type. The Go type may be nil.
func ShapeOf(m release.Minor, name release.Type, goType reflect.Type) *Shape {
	if goType != nil && goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	return shapes.Get(shapeKey{m, name, goType}, func() *Shape { return newShape(m, name, goType) })
}

func newShape(m release.Minor, name release.Type, goType reflect.Type) *Shape {
	s := &Shape{release: m, Name: name, GoType: goType}
	if element, is := name.ListOf(); is {
		s.Form, s.Element = List, ShapeOf(m, element, elementType(goType))
	} else if element, is := name.MapOf(); is {
		s.Form, s.Element = Map, ShapeOf(m, element, elementType(goType))
	} else if name.IsStructure() {
		s.Form, s.Members = Structure, sync.OnceValue(s.loadMembers)
	}
	return s
}

func elementType(collection reflect.Type) reflect.Type {
	if collection == nil {
		return nil
	}
	return collection.Elem()
}

func (s *Shape) loadMembers() map[string]*Member {
	fields := s.release.Fields(s.Name)
	goFields := make(map[string]reflect.StructField, len(fields))
	if s.GoType != nil {
		addJSONFields(goFields, s.GoType, nil)
	}
	members := make(map[string]*Member, len(fields))
	for _, field := range fields {
		goField := goFields[field.Name]
		members[field.Name] = &Member{Field: field, Shape: ShapeOf(s.release, field.Type, goField.Type), index: goField.Index}
	}
	return members
}

// addJSONFields collects a struct's fields by their JSON names, through inlined structs.
func addJSONFields(fields map[string]reflect.StructField, structure reflect.Type, prefix []int) {
	for field := range structure.Fields() {
		field.Index = append(prefix[:len(prefix):len(prefix)], field.Index...)
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" && field.Anonymous {
			addJSONFields(fields, field.Type, field.Index)
		} else {
			fields[name] = field
		}
	}
}

// Member accepts any shape, or none.
func (s *Shape) Member(name string) *Member {
	if !s.Is(Structure) {
		return nil
	}
	return s.Members()[name]
}

// Is accepts any shape, or none.
func (s *Shape) Is(f Form) bool { return s != nil && s.Form == f }

// ObjectMeta is the type of every object's metadata.
const ObjectMeta release.Type = "meta.v1.ObjectMeta"

// MetadataOnly returns the shape of an object of which only the metadata is known.
func MetadataOnly(m release.Minor) *Shape {
	members := map[string]*Member{"metadata": {Shape: ShapeOf(m, ObjectMeta, nil)}}
	return &Shape{release: m, Form: Structure, Members: func() map[string]*Member { return members }}
}
