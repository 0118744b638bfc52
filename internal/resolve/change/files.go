package change

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/revision"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/linediff"
	"github.com/knvet/knvet/internal/support/memo"
)

// changedFiles answers which files a change adds, alters or removes.
type changedFiles struct {
	now  workspace.FS
	base *revision.Revision
	// paths are absolute and sorted. A submodule that has moved counts as a file.
	paths      []string
	submodules workspace.Scope
	edits      *memo.Map[string, []linediff.Line]
}

func newChangedFiles(now workspace.FS, base *revision.Revision) changedFiles {
	c := changedFiles{now: now, base: base, submodules: workspace.Scope{}}
	c.edits = &memo.Map[string, []linediff.Line]{}
	c.paths = slices.DeleteFunc(base.Changed(), func(path string) bool {
		return isOnlyDirectory(path, now, base) || isOnlyDirectory(path, base, now)
	})
	for _, name := range base.Submodules {
		path := filepath.Join(base.Top, name)
		c.submodules[path] = true
		c.paths = append(c.paths, path)
	}
	slices.Sort(c.paths)
	return c
}

// isOnlyDirectory reports whether a path is a directory, and no link, on one side, and no file on the other.
func isOnlyDirectory(path string, side, other workspace.FS) bool {
	return workspace.IsDir(side, path) && !workspace.HasFile(other, path) && workspace.RealPath(side, path) == path
}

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

// editsIn returns the lines that the change adds to a file or removes from it, in order.
// The New of each is a line that the file has now.
func (c changedFiles) editsIn(path string) []linediff.Line {
	return c.edits.Get(path, func() (edits []linediff.Line) {
		// A side that cannot be read has no lines.
		before, _ := c.base.ReadFile(path)
		after, _ := c.now.ReadFile(path)
		was, is := strings.ReplaceAll(string(before), "\r\n", "\n"), strings.ReplaceAll(string(after), "\r\n", "\n")
		last := strings.Count(strings.TrimSuffix(is, "\n"), "\n") + 1
		for _, line := range slices.Concat(linediff.Hunks(was, is)...) {
			if line.Op != linediff.Kept {
				line.New = min(line.New, last)
				edits = append(edits, line)
			}
		}
		return edits
	})
}

func (c changedFiles) locationOf(path string, line linediff.Line) diag.Location {
	return diag.Location{File: c.show(path), Range: diag.Range{Line: line.New, Column: 1}}
}

// removalOfLine returns where a line of the base was. It is zero if the line stays, or if its file is gone.
func (c changedFiles) removalOfLine(path string, number int) diag.Location {
	if !c.has(path) || !workspace.HasFile(c.now, path) {
		return diag.Location{}
	}
	edits := c.editsIn(path)
	i, _ := slices.BinarySearchFunc(edits, number, func(line linediff.Line, number int) int { return line.Old - number })
	for ; i < len(edits) && edits[i].Old == number; i++ {
		if edits[i].Op == linediff.Removed {
			return c.locationOf(path, edits[i])
		}
	}
	return diag.Location{}
}
