package scan

import (
	"path/filepath"
	"regexp"
)

// commentedEntry is an item of a list behind a #, or one whose value is.
var commentedEntry = regexp.MustCompile(`(?m)^[ \t]*(?:#[# \t]*-[ \t]+|-[ \t]+#[ \t]*)["']?([^\s"'#]+)`)

// CommentedOut returns the paths of the entries that are commented out. They need not exist.
func (k *Kustomization) CommentedOut() (paths []string) {
	for _, match := range commentedEntry.FindAllSubmatch(k.File.Data, -1) {
		paths = append(paths, filepath.Join(k.Dir, string(match[1])))
	}
	return paths
}
