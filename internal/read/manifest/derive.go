package manifest

import (
	"encoding/json"

	"github.com/knvet/knvet/internal/diag"
)

// Derive returns an object that is written nowhere as such, given the site of
// each of its fields. It returns nil if the content is no object.
func Derive(file *File, content map[string]any, sites func(diag.Path) Site) *Object {
	data, err := json.Marshal(content)
	document := &Document{File: file, Data: data, Rendered: true, Origin: siteFunc(sites)}
	if objects := document.Parse(ParseOptions{}).Objects; err == nil && len(objects) == 1 {
		return objects[0]
	}
	return nil
}

type siteFunc func(diag.Path) Site

// Find implements Origin.
func (find siteFunc) Find(_ *Object, path diag.Path) (Site, bool) { return find(path), true }
