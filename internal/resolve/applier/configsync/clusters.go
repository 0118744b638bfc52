package configsync

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// selectClusters decides which clusters get each object.
func (l *layout) selectClusters(t *target.Sync) {
	t.SetClusters(listClusters(t))
	byName := map[string]int{}
	for i, cluster := range t.Clusters {
		byName[strings.ToLower(cluster.Name)] = i
	}
	matches := map[*Selector]clusterset.Set{}
	for _, object := range t.Declared {
		if known.IsSelecting(object.GroupKind()) {
			continue
		}
		names, inline := object.Annotation(known.SelectClusterNames)
		name, legacy := object.Annotation(known.SelectClusters)
		switch selector := l.selectors.Get(known.ClusterSelector, name); {
		case legacy && (inline || !selector.usable()):
			object.PlacementUnknown = true
		case legacy:
			if _, done := matches[selector]; !done {
				matches[selector] = clustersMatching(t, selector)
			}
			object.On = matches[selector]
		case inline:
			object.On = clustersNamed(names, byName)
		}
	}
}

func listClusters(t *target.Sync) []target.NamedCluster {
	if member := t.Settings.FleetCluster; member != nil && len(t.Settings.Clusters) == 0 {
		return []target.NamedCluster{fleetCluster(t, member)}
	}
	declared, named := map[string]labels.Set{}, map[string]string{}
	note := func(names ...string) {
		for _, name := range names {
			// Inline selectors ignore case, so spellings of one name are one cluster.
			if folded := strings.ToLower(name); named[folded] == "" && name != "" {
				named[folded] = name
			}
		}
	}
	note(t.Settings.Clusters...)
	for _, cluster := range t.OfKind(known.Cluster) {
		declared[cluster.Name] = cluster.Labels()
	}
	if len(t.Settings.Clusters) == 0 {
		note(slices.Sorted(maps.Keys(declared))...)
		for _, object := range t.Declared {
			if names, inline := object.Annotation(known.SelectClusterNames); inline {
				note(settings.SplitList(names)...)
			}
		}
	}
	var clusters []target.NamedCluster
	for _, name := range slices.Sorted(maps.Values(named)) {
		clusters = append(clusters, target.NamedCluster{Name: name, Labels: declared[name]})
	}
	if len(t.Settings.Clusters) == 0 || len(clusters) == 0 {
		clusters = append(clusters, target.NamedCluster{})
	}
	return clusters
}

// fleetCluster has the labels of its Cluster object, which is all that Config Sync sees, or else those of the setting.
func fleetCluster(t *target.Sync, member *settings.FleetCluster) target.NamedCluster {
	for _, cluster := range t.OfKind(known.Cluster) {
		if cluster.Name == member.Name {
			return target.NamedCluster{Name: member.Name, Labels: cluster.Labels()}
		}
	}
	return target.NamedCluster{Name: member.Name, Labels: member.Labels}
}

func clustersMatching(t *target.Sync, selector *Selector) clusterset.Set {
	var indexes []int
	for i, cluster := range t.Clusters {
		if selector.Matcher.Matches(cluster.Labels) {
			indexes = append(indexes, i)
		}
	}
	return clusterset.Of(indexes...)
}

func clustersNamed(names string, byName map[string]int) clusterset.Set {
	var indexes []int
	for _, name := range settings.SplitList(strings.ToLower(names)) {
		if i, found := byName[name]; found {
			indexes = append(indexes, i)
		}
	}
	return clusterset.Of(indexes...)
}

// dropWithNamespaces keeps objects from the clusters that get no declaration of their Namespace.
func (l *layout) dropWithNamespaces(t *target.Sync) {
	selected := map[string]clusterset.Set{}
	for _, namespace := range t.OfKind(known.Namespace) {
		selected[namespace.Name] = selected[namespace.Name].Or(namespace.On)
	}
	for _, object := range t.Declared {
		name := cmp.Or(object.Namespace, l.tree.Implied(object))
		if on, declared := selected[name]; declared && name != "" && !object.Is(known.Namespace) && !known.IsSelecting(object.GroupKind()) {
			object.On = object.On.And(on)
		}
	}
}
