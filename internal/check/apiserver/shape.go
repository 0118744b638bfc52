package apiserver

import (
	"reflect"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/kube/release"
)

// shape pairs a type of one release's table, which says what a manifest may
// hold, with the Go type that the newest release's code wants it in.
type shape struct {
	release release.Minor
	name    release.Type
	form    form
	// goType is no pointer. It is nil if the libraries no longer have the type.
	goType reflect.Type
	// element is the shape of a list's items or a map's values.
	element *shape
	members func() map[string]*member
}

type form uint8

const (
	leafForm form = iota
	structureForm
	listForm
	mapForm
)

// member is a field of a structure.
type member struct {
	release.Field
	shape *shape
	// index finds the Go field, and is nil if there is none.
	index []int
}

type shapeKey struct {
	release release.Minor
	name    release.Type
	goType  reflect.Type
}

var shapes sync.Map

func shapeOf(m release.Minor, name release.Type, goType reflect.Type) *shape {
	if goType != nil && goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	key := shapeKey{m, name, goType}
	if cached, found := shapes.Load(key); found {
		return cached.(*shape)
	}
	s := &shape{release: m, name: name, goType: goType}
	if element, is := name.ListOf(); is {
		s.form, s.element = listForm, shapeOf(m, element, elementType(goType))
	} else if element, is := name.MapOf(); is {
		s.form, s.element = mapForm, shapeOf(m, element, elementType(goType))
	} else if name.IsStructure() {
		s.form, s.members = structureForm, sync.OnceValue(s.loadMembers)
	}
	cached, _ := shapes.LoadOrStore(key, s)
	return cached.(*shape)
}

func elementType(collection reflect.Type) reflect.Type {
	if collection == nil {
		return nil
	}
	return collection.Elem()
}

func (s *shape) loadMembers() map[string]*member {
	fields := s.release.Fields(s.name)
	goFields := make(map[string]reflect.StructField, len(fields))
	if s.goType != nil {
		addJSONFields(goFields, s.goType, nil)
	}
	members := make(map[string]*member, len(fields))
	for _, field := range fields {
		goField := goFields[field.Name]
		members[field.Name] = &member{Field: field, shape: shapeOf(s.release, field.Type, goField.Type), index: goField.Index}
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

// member accepts any shape, or none.
func (s *shape) member(name string) *member {
	if !s.is(structureForm) {
		return nil
	}
	return s.members()[name]
}

func (s *shape) is(f form) bool { return s != nil && s.form == f }
