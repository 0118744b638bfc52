package render

import (
	"path/filepath"

	"github.com/knvet/knvet/internal/read/workspace"
)

// resolve returns the absolute path that an entry of a kustomization in dir leads to, through any links.
func resolve(files workspace.FS, dir, entry string) string {
	if !filepath.IsAbs(entry) {
		entry = filepath.Join(dir, entry)
	}
	if resolved, err := files.EvalSymlinks(entry); err == nil {
		return resolved
	}
	return entry
}
