package admission

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

// sent returns what a sync sends to any of a set of its clusters.
func sent(t *target.Sync, on clusterset.Set) []plugin.Source {
	sources := make([]plugin.Source, 0, len(t.Placed))
	for _, c := range t.Placed {
		if c.On.And(on) != "" && t.Sends(c.Object) && c.Availability != catalog.Unserved {
			sources = append(sources, plugin.Source{PlacedObject: c, Sync: t})
		}
	}
	return sources
}

// sentTo returns what a sync sends to the cluster of a name. If it does not know that one, it is what all get.
func sentTo(t *target.Sync, name string) []plugin.Source {
	if i, found := indexClusters(t).find(name); found {
		return sent(t, clusterset.Of(i))
	}
	return slices.DeleteFunc(sent(t, t.Everywhere), func(s plugin.Source) bool { return s.On != t.Everywhere })
}

// clusterIndexes numbers a sync's clusters by their names in lower case.
type clusterIndexes map[string]int

func indexClusters(t *target.Sync) clusterIndexes {
	indexes := clusterIndexes{}
	for i, cluster := range t.Clusters {
		indexes[strings.ToLower(cluster.Name)] = i
	}
	return indexes
}

// find falls back on the cluster without a name, which stands for all that the sync does not name.
func (c clusterIndexes) find(name string) (int, bool) {
	i, found := c[name]
	if !found {
		i, found = c[""]
	}
	return i, found
}

// selections holds the ways in which Config Sync's selectors give clusters different admission. Usually there is none.
type selections struct{ all []selection }

// selection is some of a sync's clusters, which alone get an object that admission reads.
type selection struct {
	clusters clusterIndexes
	on       clusterset.Set
}

func newSelections(cluster *target.Cluster) *selections {
	found := &selections{}
	if !slices.ContainsFunc(cluster.Syncs, func(t *target.Sync) bool { return len(t.Clusters) > 1 }) {
		return found
	}
	reads := inputsOf(cluster)
	for _, t := range cluster.Syncs {
		clusters, seen := indexClusters(t), map[clusterset.Set]bool{t.Everywhere: true}
		for _, c := range t.Placed {
			if !seen[c.On] && reads.has(c) {
				seen[c.On], found.all = true, append(found.all, selection{clusters, c.On})
			}
		}
	}
	return found
}

// group is some of a sync's clusters that have the same admission, and the name of the first.
type group struct {
	name string
	on   clusterset.Set
}

func (s *selections) groupsOf(t *target.Sync) (groups []group) {
	if len(s.all) == 0 {
		return []group{{on: t.Everywhere}}
	}
	bySelections := map[string]int{}
	for i, cluster := range t.Clusters {
		name, selected := strings.ToLower(cluster.Name), make([]byte, len(s.all))
		for j, selection := range s.all {
			if index, found := selection.clusters.find(name); found && selection.on.Has(index) {
				selected[j] = 1
			}
		}
		at, seen := bySelections[string(selected)]
		if !seen {
			at, bySelections[string(selected)], groups = len(groups), len(groups), append(groups, group{name: name})
		}
		groups[at].on = groups[at].on.Or(clusterset.Of(i))
	}
	return groups
}
