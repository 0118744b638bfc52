package workspace

import (
	"iter"
	"path/filepath"
	"strings"
)

// Within reports whether a clean path is dir or lies below it. It follows no link. Both are
// absolute, or both start at the same directory, and either separator will do.
func Within(path, dir string) bool {
	if dir == "." {
		return filepath.IsLocal(path)
	}
	rest, found := strings.CutPrefix(filepath.ToSlash(path), strings.TrimSuffix(filepath.ToSlash(dir), "/"))
	return found && (rest == "" || rest[0] == '/')
}

// Upward yields a path and then each directory above it.
func Upward(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
	}
}
