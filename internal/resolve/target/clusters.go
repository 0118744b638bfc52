package target

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// NamedCluster is one cluster that the package is evaluated for. The one without a
// name stands for every cluster that the source does not name.
type NamedCluster struct {
	Name   string
	Labels labels.Set
}

// ClusterNames lists a set for a finding. It is empty if no cluster has a name.
func (t *Sync) ClusterNames(set clusterset.Set) []string {
	if t.Clusters[0].Name == "" {
		return nil
	}
	var names []string
	for i := range set.Indexes() {
		names = append(names, cmp.Or(t.Clusters[i].Name, "(any other)"))
	}
	return names
}

// selectClusters decides which clusters get each object.
func (t *Sync) selectClusters() {
	t.Clusters = t.listClusters()
	byName, everywhere := map[string]int{}, make([]int, len(t.Clusters))
	for i, cluster := range t.Clusters {
		byName[strings.ToLower(cluster.Name)], everywhere[i] = i, i
	}
	t.Everywhere = clusterset.Of(everywhere...)
	matches := map[*Selector]clusterset.Set{}
	for _, object := range t.Declared {
		object.On = t.Everywhere
		if !t.Applier.SelectsObjects || known.IsSelecting(object.GroupKind()) {
			continue
		}
		names, inline := object.Annotation(known.SelectClusterNames)
		name, legacy := object.Annotation(known.SelectClusters)
		switch selector := t.Selector(known.ClusterSelector, name); {
		case legacy && (inline || !selector.usable()):
			object.PlacementUnknown = true
		case legacy:
			if _, done := matches[selector]; !done {
				matches[selector] = t.clustersMatching(selector)
			}
			object.On = matches[selector]
		case inline:
			object.On = clustersNamed(names, byName)
		}
	}
	t.dropWithNamespaces()
}

func (t *Sync) listClusters() []NamedCluster {
	if !t.Applier.SelectsObjects {
		return []NamedCluster{{}}
	}
	if member := t.Settings.FleetCluster; member != nil && len(t.Settings.Clusters) == 0 {
		return []NamedCluster{t.fleetCluster(member)}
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
	var clusters []NamedCluster
	for _, name := range slices.Sorted(maps.Values(named)) {
		clusters = append(clusters, NamedCluster{Name: name, Labels: declared[name]})
	}
	if len(t.Settings.Clusters) == 0 || len(clusters) == 0 {
		clusters = append(clusters, NamedCluster{})
	}
	return clusters
}

// fleetCluster has the labels of its Cluster object, which is all that Config Sync sees, or else those of the setting.
func (t *Sync) fleetCluster(member *settings.FleetCluster) NamedCluster {
	for _, cluster := range t.OfKind(known.Cluster) {
		if cluster.Name == member.Name {
			return NamedCluster{member.Name, cluster.Labels()}
		}
	}
	return NamedCluster{member.Name, member.Labels}
}

func (t *Sync) clustersMatching(selector *Selector) clusterset.Set {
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
func (t *Sync) dropWithNamespaces() {
	if !t.Applier.SelectsObjects {
		return
	}
	if t.Format == settings.Hierarchy {
		t.Tree = newTree(t.OfKind(known.Namespace))
	}
	selected := map[string]clusterset.Set{}
	for _, namespace := range t.OfKind(known.Namespace) {
		selected[namespace.Name] = selected[namespace.Name].Or(namespace.On)
	}
	for _, object := range t.Declared {
		name := cmp.Or(object.Namespace, t.Tree.Implied(object))
		if on, declared := selected[name]; declared && name != "" && !object.Is(known.Namespace) && !known.IsSelecting(object.GroupKind()) {
			object.On = object.On.And(on)
		}
	}
}
