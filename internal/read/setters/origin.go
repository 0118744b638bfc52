package setters

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// origin holds the fields of one document that setters fill in, by path.
type origin map[string]*field

func newOrigin(fields []*field) origin {
	o := origin{}
	for _, f := range fields {
		if f.setBy != nil && !f.doc.IsList {
			o[f.path.String()] = f
		}
	}
	return o
}

// Find implements manifest.Origin.
func (o origin) Find(_ *manifest.Object, path diag.Path) (manifest.Site, bool) {
	for end := len(path); end > 0; end-- {
		f := o[path[:end].String()]
		if f == nil {
			continue
		}
		setter := f.decidingSetter()
		if setter == nil {
			site := f.site()
			site.Note = fmt.Sprintf("the value is made as %s from the setters in %s", f.pattern, f.setBy.config.File.Path)
			site.Key = new(f.site())
			return site, true
		}
		site := f.setBy.siteOf(setter)
		site.Note = fmt.Sprintf("the setter %s gives this value", setter.Key)
		if f.pattern != "${"+setter.Key+"}" {
			site.Note += ", as " + f.pattern
		}
		if end == len(path) {
			site.Key = new(f.site())
		}
		return site, true
	}
	return manifest.Site{}, false
}

// decidingSetter returns the field's only setter or, of several, the only one that changes it. Otherwise it returns nil.
func (f *field) decidingSetter() *tree.Node {
	names := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(f.names))), func(name string) bool { return f.setBy.setters[name] == nil })
	if len(names) > 1 {
		written := f.valuesIn(f.written.Value)
		names = slices.DeleteFunc(names, func(name string) bool { return f.setBy.setters[name].Text == written[name] })
	}
	if len(names) != 1 {
		return nil
	}
	return f.setBy.setters[names[0]]
}

// siteOf returns where a setter is defined. The text there is not shown if any of the setters feeds a Secret.
func (f *function) siteOf(setter *tree.Node) manifest.Site {
	site := manifest.Site{Doc: f.config, At: setter.Start}
	if f.feedsSecret {
		site.Doc = f.config.Concealed()
	}
	return site
}
