package jsonnet

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Find implements manifest.Origin. Jsonnet keeps no record of where a value comes from, so
// this looks for its key and its text among the variables and in the files that were read.
func (e *evaluation) Find(rendered *manifest.Object, path diag.Path) (manifest.Site, bool) {
	root := rendered.Tree()
	for len(path) > 0 && (root.At(path) == nil || path[len(path)-1].InList) {
		path = path[:len(path)-1]
	}
	whole := manifest.Site{Doc: rendered.Doc}
	if len(path) == 0 {
		return whole, true
	}
	node := root.At(path)
	key := `['"]?` + regexp.QuoteMeta(path[len(path)-1].Key) + `['"]?\s*\+?:`
	value := `['"]` + regexp.QuoteMeta(node.Text) + `['"]`
	if node.Kind() != tree.String {
		value = regexp.QuoteMeta(node.Text) + `\b`
	}
	isScalar := len(node.Children) == 0 && node.Text != ""
	if site, found := e.search(key + `+\s*` + value); found && isScalar {
		return site, true
	}
	for _, v := range slices.Concat(e.Arguments, e.Externals) {
		if isScalar && v.Value == node.Text && v.Field.Owner != nil {
			site := v.Field.Owner.Site(v.Field.Path)
			site.Note = cmp.Or(site.Note, "the value reaches the object through "+e.File.Path)
			return site, true
		}
	}
	if site, found := e.search(value); found && node.Str() != "" {
		return site, true
	}
	if site, found := e.search(key); found {
		return site, true
	}
	return whole, true
}

// search returns the only match of the first file that has any. Several matches show no place.
func (e *evaluation) search(pattern string) (manifest.Site, bool) {
	expression, err := regexp.Compile(`(?:^|[^\w'"])(` + pattern + `)`)
	if err != nil {
		return manifest.Site{}, false
	}
	for _, file := range e.files {
		matches := expression.FindAllSubmatchIndex(file.Data, 2)
		if len(matches) > 1 {
			break
		}
		if len(matches) == 1 {
			before := file.Data[:matches[0][2]]
			line, column := bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')
			site := siteIn(file, diag.Position{Line: int32(line), Column: int32(column)})
			// The file may make a Secret too, whose values knvet cannot find in Jsonnet's syntax.
			site.Doc = site.Doc.Concealed()
			return site, true
		}
	}
	return manifest.Site{}, false
}
