// Package manifest turns bytes into objects that know their positions. It
// keeps each object's header, and the rest of its tree packed.
package manifest

import (
	"bytes"
	"encoding/json"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/knvet/knvet/internal/kube/known"
)

// File is one file of a package, or what stands for one.
type File struct {
	// Name is the path within the package, with slashes. It is empty if unknown.
	Name string
	// Path is what the user is shown.
	Path string
	// Absolute is the path on disk, and empty for input that is not there.
	Absolute string
	// Data is the text in UTF-8, without a byte-order mark.
	Data []byte
	// UTF16 is set if the file was saved so, and BOM if it was saved as UTF-8 with a byte-order mark.
	UTF16, BOM bool
	// Err says why the file could not be read.
	Err error
	// Explicit is set on input that every applier reads: named, piped or rendered.
	Explicit bool
	// KrmIgnored is set if the .krmignore at the top of the package hides the file from kpt live apply.
	// RenderIgnored is set if kpt fn render passes over it, which goes by the .krmignore of each subpackage.
	KrmIgnored, RenderIgnored bool
}

const byteOrderMark = "\ufeff"

// SetData stores the file's bytes as they were saved.
func (f *File) SetData(saved []byte) {
	f.UTF16 = bytes.HasPrefix(saved, []byte{0xff, 0xfe}) || bytes.HasPrefix(saved, []byte{0xfe, 0xff})
	f.BOM = bytes.HasPrefix(saved, []byte(byteOrderMark))
	if saved != nil && !f.UTF16 && !f.BOM {
		f.Data, f.Err = saved, nil
		return
	}
	f.Data, _, f.Err = transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
}

// Dir is the file's directory within the package: "." at the top.
func (f *File) Dir() string { return path.Dir(f.Name) }

// IsKptfile goes by the file's name.
func (f *File) IsKptfile() bool { return path.Base(f.Name) == known.KptfileName }

// IsHidden reports whether the file's name, or that of a directory above it in the package, starts with a dot.
func (f *File) IsHidden() bool {
	return strings.HasPrefix(f.Name, ".") || strings.Contains(f.Name, "/.")
}

// IsJSON reports whether the file's name promises JSON.
func (f *File) IsJSON() bool { return strings.HasSuffix(f.Name, ".json") }

// Documents cuts the file as appliers do: at every line that begins with ---.
// A file that could not be read gives one document that fails to parse.
func (f *File) Documents() []*Document {
	pieces := f.pieces()
	if len(pieces) > MaxDocuments {
		f.Err = ErrTooMany
	}
	if f.Err != nil {
		return []*Document{{File: f}}
	}
	var documents []*Document
	line, offset, before := 1, 0, 0
	all := &siblings{texts: pieces}
	for i, piece := range pieces {
		documents = append(documents, &Document{
			File: f, Index: i, Line: line, Offset: offset, Data: piece, before: before, siblings: all,
		})
		line += bytes.Count(piece, []byte("\n"))
		offset += len(piece)
		lastLine := bytes.LastIndexByte(piece, '\n') + 1
		if lastLine > 0 {
			before = 0
		}
		before += utf8.RuneCount(piece[lastLine:])
	}
	return documents
}

func (f *File) pieces() [][]byte {
	if values := jsonValues(f.Data); len(values) > 1 {
		return values
	}
	var pieces [][]byte
	for rest := f.Data; len(rest) > 0 && len(pieces) <= MaxDocuments; {
		end := len(rest)
		if i := bytes.Index(rest, []byte("\n---")); i >= 0 && !f.IsJSON() {
			end = i + 1
		}
		pieces, rest = append(pieces, rest[:end:end]), rest[end:]
	}
	return pieces
}

// jsonValues cuts a stream of JSON objects, as jq prints it. Anything else gives nothing.
func jsonValues(data []byte) [][]byte {
	var values [][]byte
	for rest := data; len(bytes.TrimSpace(rest)) > 0 && len(values) <= MaxDocuments; {
		decoder := json.NewDecoder(bytes.NewReader(rest))
		if bytes.TrimSpace(rest)[0] != '{' || decoder.Decode(&struct{}{}) != nil {
			return nil
		}
		end := int(decoder.InputOffset())
		values, rest = append(values, rest[:end:end]), rest[end:]
	}
	return values
}

// Objects parses the file's documents, and returns their objects.
func (f *File) Objects(options ParseOptions) (objects []*Object) {
	for _, document := range f.Documents() {
		objects = append(objects, document.Parse(options).Objects...)
	}
	return objects
}
