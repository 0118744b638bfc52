package fix

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
)

// file is a manifest on disk, with its repairs so far.
type file struct {
	// path has its links resolved. name is what the user is shown.
	path, name string
	saved      []byte
	// original and text are in UTF-8, before and after the repairs.
	original, text []byte
}

// open returns nil for a file that could not be written back byte for byte.
func open(path, name string) *file {
	saved, err := workspace.Disk{}.ReadFile(path)
	if err != nil {
		return nil
	}
	var decoded manifest.File
	decoded.SetData(saved)
	f := &file{path: path, name: name, saved: saved, original: decoded.Data, text: decoded.Data}
	if decoded.Err != nil || !bytes.Equal(f.encode(f.text), saved) {
		return nil
	}
	return f
}

// encode returns text in the encoding that the file was saved in.
func (f *file) encode(text []byte) []byte {
	for mark, format := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(f.saved, []byte(mark)) {
			// These encoders replace what they cannot encode, and never fail.
			encoded, _ := format.NewEncoder().Bytes(text)
			return encoded
		}
	}
	return text
}

func (f *file) documents(text []byte) []*manifest.Document {
	return (&manifest.File{Name: f.name, Data: text}).Documents()
}

// repair returns the number of fixes made.
func (f *file) repair(findings []*diag.Finding) (fixes int) {
	documents := f.documents(f.text)
	byDocument := map[int][]*diag.Finding{}
	for _, offered := range findings {
		if offered.Line == 0 || offered.Index >= len(documents) {
			offered.Fix = nil
		} else {
			byDocument[offered.Index] = append(byDocument[offered.Index], offered)
		}
	}
	text := make([]byte, 0, len(f.text))
	for i, document := range documents {
		data, made := repairDocument(document.Data, document.Line, byDocument[i])
		text, fixes = append(text, data...), fixes+made
	}
	if fixes > 0 {
		// What follows the last value of a JSON stream belongs to no document.
		last := documents[len(documents)-1]
		f.text = append(text, f.text[last.Offset+len(last.Data):]...)
	}
	return fixes
}

func (f *file) write() error {
	present, err := workspace.Disk{}.ReadFile(f.path)
	if err != nil {
		return err
	}
	if !bytes.Equal(present, f.saved) {
		return errors.New("it changed while knvet ran")
	}
	return replace(f.path, f.encode(f.text))
}
