package manifest

import (
	"encoding/json"

	"github.com/knvet/knvet/internal/diag"
)

// Derive returns an object that is written nowhere as such, given the site of
// each of its fields. It returns nil if the content is no object.
func Derive(file *File, content map[string]any, sites func(diag.Path) Site) *Object {
	if objects := DeriveDocument(file, content, sites).Parse(ParseOptions{}).Objects; len(objects) == 1 {
		return objects[0]
	}
	return nil
}

// DeriveDocument is Derive for a renderer, whose documents are not parsed yet. It is empty if JSON cannot hold it.
func DeriveDocument(file *File, content map[string]any, sites func(diag.Path) Site) *Document {
	data, _ := json.Marshal(content)
	return &Document{File: file, Data: data, Rendered: true, Origin: siteFunc(sites)}
}

type siteFunc func(diag.Path) Site

// Find implements Origin.
func (find siteFunc) Find(_ *Object, path diag.Path) (Site, bool) { return find(path), true }
