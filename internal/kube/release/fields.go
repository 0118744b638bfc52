package release

import (
	_ "embed" // for the tables
	"strings"
	"sync"
)

//go:embed table/fields.txt
var fieldsTable string

// Type is the type of a field: one of the constants, "[]" or "{}" before the
// type of a list's or map's elements, or the name of a structure such as core.v1.Container.
type Type string

// The types that have no fields.
const (
	String      Type = "string"
	Bool        Type = "bool"
	Int32       Type = "int32"
	Int64       Type = "int64"
	Number      Type = "number"
	Bytes       Type = "bytes"
	Quantity    Type = "quantity"
	IntOrString Type = "intOrString"
	Time        Type = "time"
	MicroTime   Type = "microTime"
	// Any takes every value.
	Any Type = "any"
)

// ListOf returns the type of a list's items.
func (t Type) ListOf() (Type, bool) {
	element, is := strings.CutPrefix(string(t), "[]")
	return Type(element), is
}

// MapOf returns the type of a map's values.
func (t Type) MapOf() (Type, bool) {
	element, is := strings.CutPrefix(string(t), "{}")
	return Type(element), is
}

// IsStructure reports whether the type has named fields.
func (t Type) IsStructure() bool {
	return t != "" && t[0] != '[' && t[0] != '{' && strings.Contains(string(t), ".")
}

// Field is a field of a structure, as one release has it.
type Field struct {
	Name string
	Type Type
	// Keys are the fields that tell a list's entries apart, for server-side apply.
	Keys []string
	// IsSet marks a list of scalars in which server-side apply allows no repeat.
	IsSet bool
	// HasDefault says whether a key that is left out counts as Default.
	HasDefault bool
	Default    string
	// Off and On are the feature gates that the field needs, by their default in this release.
	Off, On []string
}

// DroppedBy returns a feature gate that is off, so that the server drops the field, or else "".
func (f Field) DroppedBy(gates Gates) string {
	for _, name := range f.Off {
		if !gates.TurnsOn(name) {
			return name
		}
	}
	for _, name := range f.On {
		if gates.TurnsOff(name) {
			return name
		}
	}
	return ""
}

// structures holds each structure's lines, which are parsed only on demand.
var structures = sync.OnceValue(func() map[Type]string {
	index := make(map[Type]string, 600)
	for block := range strings.SplitSeq(fieldsTable, "\n\n") {
		name, lines, _ := strings.Cut(block, "\n")
		index[Type(name)] = lines
	}
	return index
})

// Fields returns the fields of a structure in release m.
func (m Minor) Fields(structure Type) []Field {
	lines := structures()[structure]
	fields := make([]Field, 0, strings.Count(lines, "\n")+1)
	for line := range strings.Lines(lines) {
		if field, releases := parseField(line); releases.Has(m) {
			fields = append(fields, field)
		}
	}
	return fields
}

// History returns the releases that have a field, and those of them where it works by default.
func History(structure Type, name string) (exists, works Set) {
	for line := range strings.Lines(structures()[structure]) {
		if !strings.HasPrefix(line, name+" ") {
			continue
		}
		field, releases := parseField(line)
		if exists |= releases; field.Off == nil {
			works |= releases
		}
	}
	return exists, works
}

func parseField(line string) (Field, Set) {
	words := strings.Fields(line)
	field := Field{Name: words[0], Type: Type(words[2])}
	for _, word := range words[3:] {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "keys":
			field.Keys = strings.Split(value, ",")
		case "set":
			field.IsSet = true
		case "default":
			field.HasDefault, field.Default = true, value
		case "off":
			field.Off = strings.Split(value, ",")
		case "on":
			field.On = strings.Split(value, ",")
		}
	}
	return field, parseSet(words[1])
}
