package manifest

import (
	"bytes"
	"regexp"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/memo"
)

// Origin knows which patch, variable or values file gave a rendered object's
// fields. It is asked only once there is a finding, so it may be slow.
type Origin interface {
	// Find returns the line to edit, or false if that is where the object is written.
	Find(rendered *Object, path diag.Path) (Site, bool)
}

// Site is a position in a document of the repository. If the Line of Doc is 0, only the file is known.
type Site struct {
	Doc *Document
	At  diag.Position
	// Note is added to the finding's help. It may be empty.
	Note string
	// Key is set if the field's key is written elsewhere than its value.
	Key *Site
	// Text is set if the field's text is the content of that file.
	Text *File
}

// Site returns the line to edit for a field, wherever that was set. A missing field gives its nearest parent.
func (o *Object) Site(path diag.Path) Site { return new(Locators).Site(o, path) }

// Locators keeps a Locator for each document, for finding many sites. It is for one goroutine.
type Locators struct {
	// Large keeps those of large documents, for all who share it. It may be nil.
	Large *memo.Map[*Document, *Locator]
	own   map[*Document]*Locator
}

// largeDocument is the size in bytes from which a Locator is worth its memory for a whole run.
const largeDocument = 4 << 10

// Of returns the document's Locator.
func (ls *Locators) Of(d *Document) *Locator {
	if ls.Large != nil && len(d.Data) >= largeDocument {
		return ls.Large.Get(d, d.Locator)
	}
	if ls.own == nil {
		ls.own = map[*Document]*Locator{}
	}
	if ls.own[d] == nil {
		ls.own[d] = d.Locator()
	}
	return ls.own[d]
}

// Site is like Object.Site.
func (ls *Locators) Site(o *Object, path diag.Path) Site {
	if o.Doc.Origin != nil {
		if site, found := o.Doc.Origin.Find(o, path); found {
			return site
		}
	}
	if !o.Doc.Rendered {
		return Site{Doc: o.Doc, At: ls.Of(o.Doc).Find(o, path).Start}
	}
	written := o.Doc.Written()
	if written == nil {
		return Site{Doc: o.Doc}
	}
	switch node, trace := ls.Of(written.Doc).Trace(o, path); trace {
	case Added:
		return Site{Doc: o.Doc, Note: "the field is not in this file: a patch or transformer of the kustomization sets it"}
	case Changed:
		return Site{Doc: written.Doc, At: node.Start, Note: ChangedByBuild}
	default:
		return Site{Doc: written.Doc, At: node.Start}
	}
}

// ChangedByBuild is the Note of a site that shows another value than the finding.
const ChangedByBuild = "the kustomization changes the value that is written here"

// Within moves a site from a field that holds YAML as text, such as an inline patch,
// to a position in that text. It stays unless the text is a file, or a literal block, whose lines are the file's.
func (s Site) Within(at diag.Position) Site {
	if s.Text != nil && at.Line > 0 {
		return Site{Doc: &Document{File: s.Text, Line: 1, Data: s.Text.Data}, At: at, Note: s.Note}
	}
	lines := bytes.Split(s.Doc.Data, []byte("\n"))
	header := int(s.At.Line)
	if s.Doc.Line == 0 || header < 1 || at.Line < 1 || header+int(at.Line) > len(lines) ||
		!regexp.MustCompile(`(^|\s)\|[-+]?\s*(#.*)?$`).Match(lines[header-1]) {
		return s
	}
	for _, line := range lines[header:] {
		if text := bytes.TrimLeft(line, " "); len(bytes.TrimSpace(text)) > 0 {
			s.At = diag.Position{Line: s.At.Line + at.Line, Column: int32(len(line)-len(text)) + at.Column}
			break
		}
	}
	return s
}
