package discover

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
)

// applierCounts holds, for each directory, how often each applier's declarations lie in it or name a path in it.
type applierCounts map[string]map[applier.Name]int

func (s *survey) countAppliers() applierCounts {
	counts := applierCounts{}
	for file, objects := range s.declared {
		for _, object := range objects {
			follower := followerOf(object)
			counts.add(filepath.Dir(file), follower.Applier)
			for _, named := range s.sourcesOf(object) {
				if dir := filepath.Join(s.root.dir, named.Path); len(s.index.Below(dir)) > 0 {
					counts.add(dir, follower.Applier)
				}
			}
		}
	}
	return counts
}

func (c applierCounts) add(path string, name applier.Name) {
	for dir := range workspace.Upward(path) {
		if c[dir] == nil {
			c[dir] = map[applier.Name]int{}
		}
		c[dir][name]++
	}
}

// applierNear returns the applier for a package that shows none, and the reason.
// It is that of the repository's syncs or, if they differ, the most frequent one in the nearest directory.
func (s *survey) applierNear(path string) (applier.Name, string) {
	if s.applier != "" {
		return s.applier, "the repository's syncs use it"
	}
	for dir := range workspace.Upward(path) {
		if counts := s.applierCounts()[dir]; len(counts) > 0 {
			byCount := func(a, b applier.Name) int { return cmp.Compare(counts[a], counts[b]) }
			return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), byCount), "the syncs nearest to it use it"
		}
	}
	return "", ""
}
