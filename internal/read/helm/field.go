package helm

import (
	"bytes"
	"regexp"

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

var blockStart = regexp.MustCompile(`:\s+\|[-+]?\s*(#.*)?$`)

// lineSite returns the site of a line of the field's text. Only a literal block keeps its lines.
func (f Field) lineSite(line int32) manifest.Site {
	site := f.site()
	if lines := bytes.Split(site.Doc.Data, []byte("\n")); site.At.Line > 0 && int(site.At.Line) <= len(lines) && blockStart.Match(lines[site.At.Line-1]) {
		site.At = diag.Position{Line: site.At.Line + line}
	}
	return site
}
