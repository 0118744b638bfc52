package workspace

import (
	"io/fs"
	"path/filepath"
)

// Scope is a set of files and directories, by clean paths that are all absolute or all start at one directory.
type Scope map[string]bool

// NewScope returns the scope of a command's paths, absolute and with links resolved.
// A link to a file stands for itself: whoever names it need not know where it leads.
func NewScope(files FS, paths []string) Scope {
	scope := Scope{}
	for _, path := range paths {
		if info, err := files.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 && !IsDir(files, path) {
			scope[filepath.Join(RealPath(files, filepath.Dir(path)), filepath.Base(path))] = true
		} else {
			scope[RealPath(files, path)] = true
		}
	}
	return scope
}

// Has reports whether a path, spelt as those of the scope are, is in the scope or below a directory of it.
func (s Scope) Has(path string) bool {
	if len(s) == 0 {
		return false
	}
	for dir := range Upward(path) {
		if s[dir] {
			return true
		}
	}
	return false
}
