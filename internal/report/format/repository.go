package format

import (
	"os"
	"path/filepath"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/memo"
)

// repositoryPaths returns the function that spells a finding's file as code hosts
// want it: from the top of the Git checkout or, outside one, the working directory.
func repositoryPaths() func(file string) string {
	working := workspace.RealPath(workspace.Disk{}, ".")
	top := working
	for dir := range workspace.Upward(working) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			top = dir
			break
		}
	}
	var known memo.Map[string, string]
	return func(file string) string {
		if file == "<stdin>" {
			return "stdin"
		}
		return known.Get(file, func() string { return pathInCheckout(top, working, file) })
	}
}

func pathInCheckout(top, working, file string) string {
	if !filepath.IsAbs(file) {
		file = filepath.Join(working, file)
	}
	// A code host shows the lines of a file, and not those of a link to it.
	if target, err := filepath.EvalSymlinks(file); err == nil && workspace.Within(target, top) {
		file = target
	}
	if relative, err := filepath.Rel(top, file); err == nil {
		file = relative
	}
	return filepath.ToSlash(file)
}
