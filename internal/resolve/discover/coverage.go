package discover

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/read/manifest"
)

// coverage tells which files and directories are accounted for.
type coverage struct {
	// named holds all that some kustomization or chart names, built or not.
	named pathSet
	// excluded are the entry points that the settings leave out.
	excluded []*entry

	// read holds the files that syncs read, or would if they could be built. readIn holds their directories.
	read, readIn pathSet
	// synced holds the directories of declared syncs.
	synced pathSet
	// unfollowed counts the declarations in files that could not be built.
	unfollowed int
}

// includes reports whether a sync applies the entry point.
func (c *coverage) includes(e *entry) bool {
	return c.synced[e.path] || e.marker != nil && c.read[e.marker.Absolute] || e.form == plainDirectory && c.readIn[e.path] && c.synced.holds(e.path)
}

// cover brings the coverage up to date with the syncs that have been read.
func (s *search) cover() {
	c := &s.coverage
	c.read, c.readIn, c.synced, c.unfollowed = pathSet{}, pathSet{}, pathSet{}, 0
	for _, n := range s.nodes {
		if n.counts() {
			c.synced[n.dir] = c.synced[n.dir] || n.parent != nil || n.layers.entry != nil
			for _, path := range n.Package.Inputs {
				c.read[path], c.readIn[filepath.Dir(path)] = true, true
			}
		}
	}
	unbuilt := pathSet{}
	for _, e := range c.excluded {
		s.coverUnbuilt(e.scope, s.filesOf(e), unbuilt)
	}
	c.unfollowed = 0
	for _, n := range s.nodes {
		if n.counts() && n.dir != "" && (n.Package.Unbuilt || n.Package.RenderFailure != nil) {
			s.coverUnbuilt(n.entry.scope, s.filesOfUnbuilt(n.dir), unbuilt)
		}
	}
}

// coverUnbuilt accounts for files whose output is unknown, and for all that their
// syncs lead to. Checked alone, those would lack their patches and variables.
func (s *search) coverUnbuilt(sc *scope, files []*manifest.File, seen pathSet) {
	c := &s.coverage
	for _, file := range files {
		if seen[file.Absolute] {
			continue
		}
		seen[file.Absolute], c.read[file.Absolute] = true, true
		for _, object := range s.declared[file.Absolute] {
			dirs := slices.DeleteFunc(s.leadsTo(sc, object), func(dir string) bool { return c.synced[dir] })
			c.unfollowed += min(len(dirs), 1)
			for _, dir := range dirs {
				c.synced[dir] = true
				s.coverUnbuilt(sc, s.filesOfUnbuilt(dir), seen)
			}
		}
	}
}

// filesOfUnbuilt returns the files that a sync of the directory may read.
func (s *search) filesOfUnbuilt(dir string) []*manifest.File {
	if s.index.Kustomization(dir) != nil {
		return s.filesReachedFrom(dir)
	}
	return s.index.Below(dir)
}

// retire takes back the entry points that some sync has turned out to apply. If
// that is one of its own, as after flux bootstrap, its syncs stay.
func (s *search) retire(entries []*node) {
	readers := map[string][]*node{}
	for _, n := range s.nodes {
		if n.parent != nil && n.counts() {
			for _, path := range append([]string{n.dir}, n.Package.Inputs...) {
				readers[path] = append(readers[path], n)
			}
		}
	}
	for _, n := range entries {
		if n.Sync == nil {
			continue
		}
		candidates := readers[n.entry.path]
		if n.entry.marker != nil {
			candidates = slices.Concat(candidates, readers[n.entry.marker.Absolute])
		}
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(reader *node) bool {
			return reader.isVoid() || n.layers.entry != nil && reader.cluster != n.cluster
		})
		switch other := slices.IndexFunc(candidates, func(reader *node) bool { return reader.cluster.home != n.cluster.home }); {
		case len(candidates) == 0:
		case other >= 0:
			n.dropped = true
		default:
			n.replaced = true
			if n.cluster.Fleet == nil && candidates[0].entry == n.entry {
				n.cluster.Name = cmp.Or(candidates[0].Package.Path(), n.cluster.Name)
			}
		}
		n.cluster.forget()
	}
}
