package source

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob selects files. ** crosses directories, a pattern without a slash
// matches at any depth, and a directory stands for all that it holds.
type Glob struct {
	Pattern string
	// dir is the absolute directory where the pattern starts.
	dir string
}

// NewGlobs returns globs whose relative patterns start in dir.
func NewGlobs(dir string, patterns []string) ([]Glob, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	globs := make([]Glob, len(patterns))
	for i, pattern := range patterns {
		globs[i] = Glob{Pattern: path.Clean(filepath.ToSlash(pattern)), dir: dir}
		if !doublestar.ValidatePattern(globs[i].Pattern) {
			return nil, fmt.Errorf("%q is not a valid glob", pattern)
		}
	}
	return globs, nil
}

// Match reports whether the glob selects a file, by its name in the package or
// by its absolute path, which is empty if the file is not on disk.
func (g Glob) Match(name, absolute string) bool {
	if !strings.Contains(g.Pattern, "/") {
		return matchTree("**/"+g.Pattern, name)
	}
	if matchTree(g.Pattern, name) || matchTree(g.Pattern, filepath.ToSlash(absolute)) {
		return true
	}
	relative, err := filepath.Rel(g.dir, absolute)
	return err == nil && matchTree(g.Pattern, filepath.ToSlash(relative))
}

func matchTree(pattern, name string) bool {
	return name != "" && (doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name))
}

// MatchAny reports whether one of the globs selects the file.
func MatchAny(globs []Glob, name, absolute string) bool {
	for _, g := range globs {
		if g.Match(name, absolute) {
			return true
		}
	}
	return false
}
