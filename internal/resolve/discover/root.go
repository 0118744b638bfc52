package discover

import (
	"path/filepath"

	"github.com/knvet/knvet/internal/read/checkout"
	"github.com/knvet/knvet/internal/read/workspace"
)

// root is where a repository's paths start: the top of the Git checkout, or outside one the directory that the user named.
type root struct {
	// dir and named are absolute, with links resolved. typed is named as the user gave it.
	dir, named, typed string
	inGit             bool
}

func rootOf(from workspace.FS, typed string) root {
	r := root{named: workspace.RealPath(from, typed), typed: typed}
	if r.dir, r.inGit = checkout.Top(r.named); !r.inGit {
		r.dir = r.named
	}
	return r
}

// show spells an absolute path as the user would, from the directory that they named.
func (r root) show(absolute string) string {
	relative, err := filepath.Rel(r.named, absolute)
	if err != nil {
		return absolute
	}
	return filepath.Join(r.typed, relative)
}

// relative returns the path from the root, with slashes.
func (r root) relative(absolute string) string {
	relative, _ := filepath.Rel(r.dir, absolute)
	return filepath.ToSlash(relative)
}
