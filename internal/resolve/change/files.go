package change

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/revision"
	"github.com/knvet/knvet/internal/read/workspace"
)

// changedFiles answers which files a change adds, alters or removes.
type changedFiles struct {
	now  workspace.FS
	base *revision.Revision
	// paths are absolute and sorted. A submodule that has moved counts as a file.
	paths      []string
	submodules workspace.Scope
}

func newChangedFiles(now workspace.FS, base *revision.Revision) changedFiles {
	c := changedFiles{now: now, base: base, submodules: workspace.Scope{}}
	c.paths = slices.DeleteFunc(base.Changed(), func(path string) bool {
		return workspace.IsDir(now, path) && !workspace.HasFile(base, path) && isReal(now, path) ||
			workspace.IsDir(base, path) && !workspace.HasFile(now, path) && isReal(base, path)
	})
	for _, name := range base.Submodules {
		path := filepath.Join(base.Top, name)
		c.submodules[path] = true
		c.paths = append(c.paths, path)
	}
	slices.Sort(c.paths)
	return c
}

func isReal(files workspace.FS, path string) bool { return workspace.RealPath(files, path) == path }

// has reports whether the file at a path has changed, or a link on the way to it.
func (c changedFiles) has(path string) bool {
	return path != "" && (c.base.Differs(path) || c.submodules.Has(workspace.RealPath(c.now, path)))
}

// below returns the changed files in a directory, at any depth. Markdown is omitted, since no applier reads it.
func (c changedFiles) below(dir string) (paths []string) {
	prefix := workspace.RealPath(c.now, dir) + string(filepath.Separator)
	start, _ := slices.BinarySearch(c.paths, prefix)
	for _, path := range c.paths[start:] {
		if !strings.HasPrefix(path, prefix) {
			break
		}
		if filepath.Ext(path) != ".md" {
			paths = append(paths, path)
		}
	}
	return paths
}

// show spells a path as findings do: from the working directory.
func (c changedFiles) show(path string) string {
	if relative, err := filepath.Rel(workspace.RealPath(c.now, "."), path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
