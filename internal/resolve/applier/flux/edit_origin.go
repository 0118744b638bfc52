package flux

import (
	"slices"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/support/store"
)

// editedOrigin knows the fields that Flux set in a built object.
type editedOrigin struct {
	built func(*manifest.Object) *manifest.Object
	*edits
	*edited
}

// Find implements manifest.Origin.
func (o editedOrigin) Find(rendered *manifest.Object, path diag.Path) (manifest.Site, bool) {
	if entry := o.commonEntryAt(path); entry != nil {
		return entry.field.Owner.Site(entry.field.Path), true
	}
	built := o.built(rendered)
	site := built.Site(path)
	for _, place := range o.InText {
		if slices.Equal(path, place.Path) {
			site = site.Within(place.At)
		}
	}
	if o.Substituted {
		site = o.Variables.siteOfValue(built.At(path), rendered.At(path), site)
	}
	return site, true
}

func (e *edits) commonEntryAt(path diag.Path) *commonEntry {
	for i, entry := range e.Common {
		if slices.Equal(path, entry.path()) {
			return &e.Common[i]
		}
	}
	return nil
}

// parsedOnce returns a function that finds, in a document, the object that a later one was made from.
func parsedOnce(results *store.Store, d *manifest.Document) func(later *manifest.Object) *manifest.Object {
	objects := sync.OnceValue(func() []*manifest.Object {
		return d.ParseStored(results, manifest.ParseOptions{ItemsInherit: true}).Objects
	})
	return func(later *manifest.Object) *manifest.Object {
		if i := slices.Index(later.Doc.Objects, later); len(objects()) > 0 {
			return objects()[min(max(i, 0), len(objects())-1)]
		}
		// It became an object only by the edit.
		return &manifest.Object{Doc: &manifest.Document{File: d.File, Rendered: true}}
	}
}
