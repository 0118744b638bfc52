package discover

import (
	"slices"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// joinFleet moves a loose file to each cluster of the fleet that lists a directory that its syncs name.
func joinFleet(listed, others []*entry) (_, _ []*entry) {
	byPath := map[string][]*entry{}
	for _, e := range listed {
		byPath[e.path] = append(byPath[e.path], e)
	}
	others = slices.DeleteFunc(others, func(e *entry) bool {
		// A file that leads to the directories of several clusters belongs to none of them.
		clusters := map[*settings.FleetCluster]int{}
		dirs := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(e.leadsTo))), func(dir string) bool { return byPath[dir] == nil })
		joined := false
		for _, dir := range dirs {
			for _, member := range byPath[dir] {
				cluster := member.layers.cluster
				if clusters[cluster]++; clusters[cluster] == len(dirs) && e.form == looseFile && !isListedAbove(e.path, byPath) {
					copied := *e
					copied.layers.cluster = cluster
					listed, joined = append(listed, &copied), true
				}
			}
		}
		return joined
	})
	return listed, others
}

func isListedAbove(path string, listed map[string][]*entry) bool {
	for above := range upward(path) {
		if listed[above] != nil {
			return true
		}
	}
	return false
}

// fleetEntries returns the entry points that the fleet lists below a DIR.
func (s *search) fleetEntries(sc *scope) (entries []*entry) {
	for _, cluster := range sc.fleet {
		for _, listed := range cluster.Syncs {
			e := &entry{path: workspace.RealPath(s.env.Files, listed.Path), form: wholeDirectory, scope: sc, layers: sc.layers}
			e.layers.cluster, e.layers.entry = cluster, listed
			s.listed[listing{cluster, e.path}] = listed
			if e.marker = s.index.File(e.path); e.marker != nil {
				e.form = looseFile
			}
			if (sc.named == sc.dir || workspace.Within(e.path, sc.named)) && !sc.excludes(e.path) {
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// listing is a directory that the fleet lists for a cluster.
type listing struct {
	cluster *settings.FleetCluster
	dir     string
}
