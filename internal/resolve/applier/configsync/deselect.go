package configsync

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// side is one revision of a sync, indexed for comparing what its clusters get.
type side struct {
	*target.Sync
	// clusterIndex is by name in lower case. The empty name stands for any other cluster.
	clusterIndex map[string]int
	// written holds the declared objects by their identity as it is written.
	written map[known.ID][]*target.Object
}

func newSide(t *target.Sync) side {
	s := side{Sync: t, clusterIndex: map[string]int{}, written: map[known.ID][]*target.Object{}}
	for i, cluster := range t.Clusters {
		s.clusterIndex[strings.ToLower(cluster.Name)] = i
	}
	for _, o := range t.Declared {
		s.written[writtenID(o)] = append(s.written[writtenID(o)], o)
	}
	return s
}

func writtenID(o *target.Object) known.ID {
	id := known.ID{GroupKind: o.GroupKind(), Name: o.Name}
	if !known.IsSelecting(id.GroupKind) {
		id.Namespace = o.Namespace
	}
	return id
}

// named returns the first object of a kind that has no namespace, or nil.
func (s side) named(kind schema.GroupKind, name string) *target.Object {
	if found := s.written[known.ID{GroupKind: kind, Name: name}]; len(found) > 0 {
		return found[0]
	}
	return nil
}

// indexOf returns false for a cluster that this revision is not evaluated for.
func (s side) indexOf(cluster string) (int, bool) {
	if i, isNamed := s.clusterIndex[strings.ToLower(cluster)]; isNamed {
		return i, true
	}
	i, hasOthers := s.clusterIndex[""]
	return i, hasOthers
}

// selectionChange compares a sync with its base.
type selectionChange struct {
	base, head side
	// clusters has each name that either side knows.
	clusters []string
}

// findDeselections returns what the source still declares, and some cluster no longer gets.
func findDeselections(t *target.Sync) (found []target.Deselection) {
	if t.Base == nil || t.Base.Sync == nil || !t.Base.Sync.Applier.Is(t.Applier.Name) {
		return nil
	}
	change := selectionChange{base: newSide(t.Base.Sync), head: newSide(t)}
	for _, cluster := range slices.Concat(t.Base.Sync.Clusters, t.Clusters) {
		change.clusters = append(change.clusters, cluster.Name)
	}
	slices.Sort(change.clusters)
	change.clusters = slices.CompactFunc(change.clusters, strings.EqualFold)
	for _, earlier := range t.Base.Sync.Placed {
		if !t.Base.Sync.Actuates(earlier) || earlier.PlacementUnknown || t.Base.Refused[earlier.Object] {
			continue
		}
		if deselection, is := change.deselectionOf(earlier); is {
			found = append(found, deselection)
		}
	}
	return found
}

func (c selectionChange) deselectionOf(earlier target.PlacedObject) (target.Deselection, bool) {
	d := target.Deselection{Earlier: earlier, Clusters: c.clustersLosing(earlier)}
	if len(d.Clusters) == 0 || c.head.MayHaveMissed(earlier.Kind, earlier.Name) {
		return d, false
	}
	if c.head.Applier.Prune(c.head.Sync, earlier.ID(), earlier.Object.Object) != target.Deleted {
		return d, false
	}
	d.Cause, d.Path = c.causeOf(earlier.Object, earlier.Namespace, d.Clusters)
	if d.Cause == nil && earlier.Namespace != "" {
		// An object leaves a cluster with its Namespace.
		namespace := c.base.named(known.Namespace, earlier.Namespace)
		if namespace != nil && c.counterpart(earlier.Object) != nil {
			d.Cause, d.Path = c.causeOf(namespace, "", d.Clusters)
		}
	}
	return d, d.Cause != nil
}

// clustersLosing returns those that got an object in the base, and do not now.
func (c selectionChange) clustersLosing(earlier target.PlacedObject) (lost []string) {
	var now clusterset.Set
	for placed := range c.head.Find(earlier.ID()) {
		now = now.Or(placed.On)
	}
	if now == c.head.Everywhere {
		return nil
	}
	for _, name := range c.clusters {
		before, inBase := c.base.indexOf(name)
		after, inHead := c.head.indexOf(name)
		if inBase && inHead && earlier.On.Has(before) && !now.Has(after) {
			lost = append(lost, name)
		}
	}
	return lost
}

// counterpart returns what an object of the base is now. It is nil if that is gone, or a fault hides where it goes.
func (c selectionChange) counterpart(earlier *target.Object) *target.Object {
	candidates := c.head.written[writtenID(earlier)]
	if len(candidates) == 0 || slices.ContainsFunc(candidates, func(o *target.Object) bool { return o.PlacementUnknown }) {
		return nil
	}
	inSameFile := func(o *target.Object) bool { return o.Doc.File.Name == earlier.Doc.File.Name }
	if i := slices.IndexFunc(candidates, inSameFile); i >= 0 {
		return candidates[i]
	}
	// If the base had several variants, the one in this file is removed, and not deselected.
	if len(c.base.written[writtenID(earlier)]) > len(candidates) {
		return nil
	}
	return candidates[0]
}

// causeOf returns the changed field that takes an object off the clusters, or out of the namespace.
func (c selectionChange) causeOf(earlier *target.Object, namespace string, lost []string) (*target.Object, diag.Path) {
	now := c.counterpart(earlier)
	if now == nil {
		return nil, nil
	}
	for _, key := range []string{known.SelectClusterNames, known.SelectClusters, known.SelectNamespaces} {
		before, _ := earlier.Annotation(key)
		if after, isSet := now.Annotation(key); isSet && after != before {
			return now, diag.AtAnnotations.Key(key)
		}
	}
	if name, selects := now.Annotation(known.SelectNamespaces); selects {
		if cause, path := c.changeIn(known.NamespaceSelector, name, diag.At("spec")); cause != nil {
			return cause, path
		}
		if cause, path := c.changeIn(known.Namespace, namespace, diag.AtLabels); cause != nil {
			return cause, path
		}
	}
	if name, selects := now.Annotation(known.SelectClusters); selects {
		cause, path := c.changeOfClusters(name, lost)
		// The labels may have come from the fleet setting, or from a Cluster that is gone.
		if cause == nil {
			return now, diag.AtAnnotations.Key(known.SelectClusters)
		}
		return cause, path
	}
	return nil, nil
}

// changeOfClusters looks at a ClusterSelector, and then at the labels of the clusters that it has lost.
func (c selectionChange) changeOfClusters(selector string, lost []string) (*target.Object, diag.Path) {
	cause, path := c.changeIn(known.ClusterSelector, selector, diag.At("spec"))
	for i := 0; cause == nil && i < len(lost); i++ {
		cause, path = c.changeIn(known.Cluster, lost[i], diag.AtLabels)
	}
	return cause, path
}

// changeIn returns an object with the first field below a path that has changed, or nil.
func (c selectionChange) changeIn(kind schema.GroupKind, name string, below diag.Path) (*target.Object, diag.Path) {
	before, after := c.base.named(kind, name), c.head.named(kind, name)
	if before == nil || after == nil {
		return nil, nil
	}
	none := &tree.Node{}
	path, differs := tree.FirstDifference(cmp.Or(before.At(below), none), cmp.Or(after.At(below), none))
	if !differs {
		return nil, nil
	}
	return after, slices.Concat(below, path)
}
