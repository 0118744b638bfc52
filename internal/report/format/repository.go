package format

import (
	"os"
	"path/filepath"
)

// repositoryPaths returns the function that spells a finding's file as code hosts
// want it: from the top of the Git checkout or, outside one, the working directory.
func repositoryPaths() func(file string) string {
	working, _ := os.Getwd()
	top := working
	for dir := working; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			top = dir
			break
		}
	}
	return func(file string) string {
		if file == "<stdin>" {
			return "stdin"
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(working, file)
		}
		if relative, err := filepath.Rel(top, file); err == nil {
			file = relative
		}
		return filepath.ToSlash(file)
	}
}
