package helm

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

// Field is a field of an object that declares a release or holds values for it.
type Field struct {
	Object *manifest.Object
	Path   diag.Path
}

// site returns the line to edit, also if the object was itself rendered.
func (f Field) site() manifest.Site { return f.Object.Site(f.Path) }

// lineSite returns the site of a line of the field's text.
func (f Field) lineSite(line int32) manifest.Site {
	return f.site().Within(diag.Position{Line: line, Column: 1})
}
