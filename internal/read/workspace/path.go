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

// NameIn returns the slash-separated name of a path in a directory, and whether it is Within that.
func NameIn(dir, path string) (name string, within bool) {
	name, err := filepath.Rel(dir, path)
	return filepath.ToSlash(name), err == nil && Within(path, dir)
}

// Upward yields a clean path and then each directory above it, with the same separator.
func Upward(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) {
			parent := parentOf(path)
			if parent == path {
				return
			}
			path = parent
		}
	}
}

func parentOf(path string) string {
	// filepath.Dir would clean the path again, and each read of a file asks this many times.
	if end := strings.LastIndexAny(path, "/"+string(filepath.Separator)); end > len(filepath.VolumeName(path)) {
		return path[:end]
	}
	if path == filepath.ToSlash(path) {
		return filepath.ToSlash(filepath.Dir(path))
	}
	return filepath.Dir(path)
}
