package discover

import (
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
)

// coverage says which files and directories are accounted for.
type coverage struct {
	// referenced holds all that some kustomization or chart names, built or not.
	referenced workspace.Scope
	// templates holds the directories that are set aside for their placeholders.
	templates workspace.Scope
	// excluded are the entry points that the settings leave out.
	excluded []*entry

	// read holds the files that syncs read, or would if they could be built. readIn holds their directories.
	read, readIn workspace.Scope
	// synced holds the directories of the syncs that an object declares or the fleet lists.
	synced workspace.Scope
	// unfollowed counts the declarations in files that could not be built.
	unfollowed int
}

// includes reports whether a sync applies the entry point.
func (c *coverage) includes(e *entry) bool {
	switch {
	case c.synced[e.path]:
		return true
	case e.marker != nil && c.read[e.marker.Absolute]:
		return true
	default:
		return e.form == plainDirectory && c.readIn[e.path] && c.synced.Has(e.path)
	}
}

// updateCoverage brings the coverage up to date with the syncs that have been read.
func (s *search) updateCoverage() {
	c := &s.coverage
	c.read, c.readIn, c.synced = workspace.Scope{}, workspace.Scope{}, workspace.Scope{}
	for n := range s.tree.active() {
		if n.parent != nil || n.layers.entry != nil {
			c.synced[n.dir] = true
		}
		for _, path := range n.Package.Inputs {
			c.read[path] = true
			c.readIn[filepath.Dir(path)] = true
		}
	}
	seen := workspace.Scope{}
	for _, e := range c.excluded {
		s.coverUnbuilt(e.scope, s.filesOf(e), seen)
	}
	c.unfollowed = 0
	for n := range s.tree.active() {
		if n.dir != "" && n.isUnbuilt() {
			c.unfollowed += s.coverUnbuilt(n.entry.scope, s.filesOfDir(n.dir), seen)
		}
	}
}

// coverUnbuilt accounts for files whose output is unknown, and for all that their syncs lead to.
// Checked alone, those would lack their patches and variables. It returns how many such syncs there are.
func (s *search) coverUnbuilt(sc *scope, files []*manifest.File, seen workspace.Scope) (unfollowed int) {
	c := &s.coverage
	for _, file := range files {
		if seen[file.Absolute] {
			continue
		}
		seen[file.Absolute] = true
		c.read[file.Absolute] = true
		for _, object := range s.declared[file.Absolute] {
			dirs := slices.DeleteFunc(s.namedDirs(sc, object), func(dir string) bool { return c.synced[dir] })
			if len(dirs) > 0 {
				unfollowed++
			}
			for _, dir := range dirs {
				c.synced[dir] = true
				unfollowed += s.coverUnbuilt(sc, s.filesOfDir(dir), seen)
			}
		}
	}
	return unfollowed
}
