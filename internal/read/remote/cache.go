package remote

import (
	"encoding/json"
	"path/filepath"

	"github.com/knvet/knvet/internal/read/workspace"
)

// Cache is what has been pulled. A nil Cache holds nothing.
type Cache struct{}

// record is what the cache knows of a Ref.
type record struct {
	// Content names the file or directory.
	Content  string         `json:",omitempty"`
	NotFound *NotFoundError `json:",omitempty"`
	Failure  string         `json:",omitempty"`
}

// Find returns the path at which files shows a pulled thing. It reads only through files, so a
// render that records its reads is done again after a pull. Its error is a *MissingError or a *NotFoundError.
func (c *Cache) Find(files workspace.FS, ref Ref) (string, error) {
	var r record
	data, err := files.ReadFile(filepath.Join("/@remote", ".refs", ref.key()))
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	switch {
	case c == nil || err != nil:
		return "", &MissingError{Ref: ref}
	case r.NotFound != nil:
		return "", r.NotFound
	case r.Content == "":
		return "", &MissingError{Ref: ref, Failure: r.Failure}
	}
	return filepath.Join("/@remote", r.Content), nil
}

// Read returns the archive of a Chart, or the content of a File. Its errors are those of Find.
func (c *Cache) Read(files workspace.FS, ref Ref) ([]byte, error) {
	path, err := c.Find(files, ref)
	if err != nil {
		return nil, err
	}
	data, err := files.ReadFile(path)
	if err != nil {
		return nil, &MissingError{Ref: ref}
	}
	return data, nil
}
