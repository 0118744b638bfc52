package discover

import (
	"slices"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// listing is a directory that the fleet lists for a cluster.
type listing struct {
	cluster *settings.FleetCluster
	dir     string
}

// fleetEntries returns the entry points that the fleet lists below a DIR.
func (s *search) fleetEntries(sc *scope) (entries []*entry) {
	for _, cluster := range sc.fleet {
		for _, listed := range cluster.Syncs {
			path := workspace.RealPath(s.env.Files, listed.Path)
			s.listed[listing{cluster, path}] = listed
			inScope := sc.named == sc.dir || workspace.Within(path, sc.named)
			if !inScope || sc.excludes(path) {
				continue
			}
			e := &entry{path: path, marker: s.index.File(path), form: wholeDirectory, scope: sc, layers: sc.layers}
			e.layers.cluster, e.layers.entry = cluster, listed
			if e.marker != nil {
				e.form = looseFile
			}
			entries = append(entries, e)
		}
	}
	return entries
}

// joinFleet moves a loose file to each cluster of the fleet that lists the directories that its syncs name.
func joinFleet(listed, others []*entry) (inFleet, rest []*entry) {
	byPath := map[string][]*entry{}
	for _, e := range listed {
		byPath[e.path] = append(byPath[e.path], e)
	}
	inFleet = listed
	for _, e := range others {
		clusters := clustersListingAll(e, byPath)
		if len(clusters) == 0 {
			rest = append(rest, e)
		}
		for _, cluster := range clusters {
			member := *e
			member.layers.cluster = cluster
			inFleet = append(inFleet, &member)
		}
	}
	return inFleet, rest
}

// clustersListingAll returns the clusters that list each listed directory that a loose file names.
// A file that names the directories of several clusters belongs to none of them.
func clustersListingAll(e *entry, listed map[string][]*entry) (clusters []*settings.FleetCluster) {
	if e.form != looseFile || isListedAbove(e.path, listed) {
		return nil
	}
	dirs := slices.Compact(slices.Sorted(slices.Values(e.namedDirs)))
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return listed[dir] == nil })
	counts := map[*settings.FleetCluster]int{}
	for _, dir := range dirs {
		for _, member := range listed[dir] {
			cluster := member.layers.cluster
			counts[cluster]++
			if counts[cluster] == len(dirs) {
				clusters = append(clusters, cluster)
			}
		}
	}
	return clusters
}

func isListedAbove(path string, listed map[string][]*entry) bool {
	for above := range workspace.Upward(path) {
		if listed[above] != nil {
			return true
		}
	}
	return false
}
