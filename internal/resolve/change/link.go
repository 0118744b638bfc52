package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// linker gives each sync its past.
type linker struct {
	*Change
	refused map[*target.Object]bool
	// successors maps a sync of the base to the same one in the head, or to what is left of it.
	successors map[*target.Target]*target.Target
	// bases holds the base's syncs by their declarations, and unknown the head's syncs whose past is unknown.
	bases   map[*target.Declaration]*target.Target
	unknown map[*target.Declaration]bool
}

// Link sets the Base of each affected target of the head, and returns a target for each
// sync that the change removes. The refused objects of the base had errors there.
func (c *Change) Link(refused map[*target.Object]bool) (removed []*target.Target, err error) {
	l := linker{c, refused, map[*target.Target]*target.Target{}, map[*target.Declaration]*target.Target{}, map[*target.Declaration]bool{}}
	// Each cluster stands for that of its name, or else for that of one of its syncs.
	baseClusters, headClusters := map[string]*target.Cluster{}, map[string]*target.Cluster{}
	for _, t := range firstVersions(c.Base) {
		l.bases[t.Declaration], baseClusters[t.Cluster.Name] = t, t.Cluster
	}
	for _, t := range firstVersions(c.compared) {
		headClusters[t.Cluster.Name] = t.Cluster
		if earlier := c.pairs[t.Declaration]; earlier != nil {
			l.successors[earlier] = t
			baseClusters[t.Cluster.Name] = cmp.Or(baseClusters[t.Cluster.Name], earlier.Cluster)
			headClusters[earlier.Cluster.Name] = cmp.Or(headClusters[earlier.Cluster.Name], t.Cluster)
		}
		l.unknown[t.Declaration] = l.isPastUnknown(t)
	}
	for _, t := range c.compared {
		if earlier := c.pairs[t.Declaration]; earlier != nil && !t.Declaration.Loose && !l.unknown[t.Declaration] {
			l.link(t, earlier, earlier.Cluster)
		} else if !t.Declaration.Loose && !l.unknown[t.Declaration] {
			l.link(t, nil, baseClusters[t.Cluster.Name])
		}
	}
	// A parent comes before its syncs.
	for _, earlier := range firstVersions(c.Base) {
		if l.successors[earlier] != nil || !l.isDeleted(earlier) {
			continue
		}
		t, err := target.Removed(earlier, headClusters[earlier.Cluster.Name])
		if err != nil {
			return nil, err
		}
		// Its findings are the change's, so today's settings grade them.
		if t.Settings.Ignore = nil; len(c.compared) > 0 {
			now := cmp.Or(l.successors[l.bases[earlier.Declaration.Parent]], c.compared[0]).Settings
			t.Settings.Ignore, t.Settings.Severity, t.Settings.FailOn = now.Ignore, now.Severity, now.FailOn
		}
		l.link(t, earlier, earlier.Cluster)
		l.successors[earlier], removed = t, append(removed, t)
	}
	l.noteRefused()
	return removed, nil
}

func (l linker) link(t, earlier *target.Target, cluster *target.Cluster) {
	t.Base = target.NewBase(earlier, cluster, l.refused)
	t.Base.Successors = l.successors
}

// isPastUnknown reports whether the sync, or one that may have declared it, was not built in the base. It notes that.
func (l linker) isPastUnknown(t *target.Target) bool {
	earlier := l.pairs[t.Declaration]
	switch {
	case earlier == nil:
		return l.unknown[t.Declaration.Parent]
	case t.Declaration.Loose:
	case isUnbuilt(earlier) && !isUnbuilt(t):
		l.Notes = append(l.Notes, fmt.Sprintf("%s did not build in the base, so its objects are not compared", t.Declaration.Name))
	case len(earlier.Defects) > 0:
		l.Notes = append(l.Notes, fmt.Sprintf("%s could not be read in the base, so what it held is not compared", earlier.Defects[0].Doc.File.Path))
	}
	return isUnbuilt(earlier)
}

func isUnbuilt(t *target.Target) bool { return t.Package.Unbuilt || t.Package.RenderFailure != nil }

// isDeleted reports whether the object behind a sync that only the base has would be deleted.
func (l linker) isDeleted(earlier *target.Target) bool {
	object := earlier.Declaration.Object
	if object == nil {
		return false
	}
	id, parent := snapshot.IDOf(object), l.bases[earlier.Declaration.Parent]
	successor := l.successors[parent]
	declares := func(t *target.Target) bool { return t != nil && len(slices.Collect(t.Find(id))) > 0 }
	switch {
	case declares(successor):
		// It is a generator that has dropped one of its syncs, unless it could not be followed.
		return earlier.Declaration.Name != id.String() && !slices.ContainsFunc(l.compared, func(t *target.Target) bool {
			return t.Declaration.Parent == successor.Declaration && t.Declaration.Name == id.String()
		})
	case parent != nil && parent.Declaration.IsKnown():
		return successor != nil && slices.ContainsFunc(slices.Collect(parent.Find(id)), successor.Deletes)
	case declares(earlier):
		// A sync that applies itself stops when its directory is gone.
		return false
	default:
		// Whoever applies the entry point is taken to delete what has left it.
		return (successor == nil || !successor.MayHaveMissed(id.Kind, id.Name)) && !slices.ContainsFunc(l.compared, func(t *target.Target) bool {
			return len(t.Defects) > 0 && t.MayHaveMissed(id.Kind, id.Name)
		})
	}
}

// noteRefused tells of the objects that the change touches, and that had errors before.
func (l linker) noteRefused() {
	var first string
	touched := map[*target.Object]bool{}
	for _, earlier := range firstVersions(l.Base) {
		successor := l.successors[earlier]
		for _, c := range earlier.Copies {
			if successor == nil || successor.Base == nil || !l.refused[c.Object] || slices.ContainsFunc(slices.Collect(successor.Find(c.ID())), c.IsSameAs) {
				continue
			}
			first, touched[c.Object] = cmp.Or(first, c.ID().String()), true
		}
	}
	switch {
	case len(touched) == 1:
		l.Notes = append(l.Notes, first+" had errors in the base, so it is not compared")
	case len(touched) > 1:
		l.Notes = append(l.Notes, fmt.Sprintf("%s and %d more had errors in the base, so they are not compared", first, len(touched)-1))
	}
	slices.Sort(l.Notes)
	l.Notes = slices.Compact(l.Notes)
}
