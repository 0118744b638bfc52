package manifest

import "github.com/knvet/knvet/internal/diag"

// Origin knows which patch, variable or values file gave a rendered object's
// fields. It is asked only once there is a finding, so it may be slow.
type Origin interface {
	// Find returns the line to edit, or false if that is where the object is written.
	Find(rendered *Object, path diag.Path) (Site, bool)
}

// Site is a position in a document of the repository.
type Site struct {
	Doc *Document
	At  diag.Position
	// Note is added to the finding's help. It may be empty.
	Note string
}
