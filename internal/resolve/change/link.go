package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// linker gives each sync its past.
type linker struct {
	*Change
	refused map[*target.Object]bool
	// successors maps a sync of the base to the same one in the head, or to what is left of it.
	successors map[*target.Sync]*target.Sync
	// bases holds the base's syncs by their declarations, and unknown the head's syncs whose past is unknown.
	bases   map[*target.Declaration]*target.Sync
	unknown map[*target.Declaration]bool
	// Each cluster stands for that of its name on the other side, or else for that of one of its syncs.
	baseClusters, headClusters map[string]*target.Cluster
}

// Link sets the Base of each target of the head, and returns a target for each
// sync that the change removes. The refused objects of the base had errors there.
func (c *Change) Link(refused map[*target.Object]bool) (removed []*target.Sync, err error) {
	l := newLinker(c, refused)
	versions := map[*target.Declaration][]*target.Sync{}
	for _, t := range c.compared {
		versions[t.Declaration] = append(versions[t.Declaration], t)
	}
	// A parent comes before its syncs.
	for _, earlier := range firstVersions(c.Base) {
		now := l.successors[earlier]
		removal := l.removalOf(earlier, now)
		if removal == "" {
			if now != nil {
				l.link(versions[now.Declaration], earlier, earlier.Cluster)
			}
			continue
		}
		t, err := l.remainsOf(earlier, removal)
		if err != nil {
			return nil, err
		}
		if now != nil && now.Cluster != t.Cluster {
			// Its files are still there, but nothing applies them.
			for d := now.Declaration; d != nil && (d == now.Declaration || l.pairs[d] == nil); d = d.Parent {
				l.unknown[d] = true
			}
		}
		l.successors[earlier], removed = t, append(removed, t)
	}
	for _, t := range firstVersions(c.compared) {
		if t.Base == nil {
			l.link(versions[t.Declaration], nil, l.baseClusters[t.Cluster.Name])
		}
	}
	l.noteRefused()
	return removed, nil
}

func newLinker(c *Change, refused map[*target.Object]bool) linker {
	l := linker{
		Change: c, refused: refused, successors: map[*target.Sync]*target.Sync{},
		bases: map[*target.Declaration]*target.Sync{}, unknown: map[*target.Declaration]bool{},
		baseClusters: map[string]*target.Cluster{}, headClusters: map[string]*target.Cluster{},
	}
	for _, t := range firstVersions(c.Base) {
		l.bases[t.Declaration], l.baseClusters[t.Cluster.Name] = t, t.Cluster
	}
	for _, t := range firstVersions(c.compared) {
		l.headClusters[t.Cluster.Name] = t.Cluster
		if earlier := c.pairs[t.Declaration]; earlier != nil {
			l.successors[earlier] = t
			l.baseClusters[t.Cluster.Name] = cmp.Or(l.baseClusters[t.Cluster.Name], earlier.Cluster)
			if t.Declaration.IsKnown() || !earlier.Declaration.IsKnown() {
				l.headClusters[earlier.Cluster.Name] = cmp.Or(l.headClusters[earlier.Cluster.Name], t.Cluster)
			}
		}
		l.unknown[t.Declaration] = l.isPastUnknown(t)
	}
	return l
}

// link gives a past to each version of a sync, unless that is unknown or nothing applies the sync.
func (l linker) link(versions []*target.Sync, earlier *target.Sync, cluster *target.Cluster) {
	for _, t := range versions {
		if !t.Declaration.Loose && !l.unknown[t.Declaration] {
			t.Base = target.NewBase(earlier, cluster, l.refused)
			t.Base.Successors = l.successors
		}
	}
}

// remainsOf returns the target of a sync that the change removes.
func (l linker) remainsOf(earlier *target.Sync, removal string) (*target.Sync, error) {
	t, err := target.Removed(earlier, l.headClusters[earlier.Cluster.Name], removal)
	if err != nil {
		return nil, err
	}
	// Its findings are the change's, so today's settings grade them.
	if t.Settings.Ignore = nil; len(l.compared) > 0 {
		now := cmp.Or(l.successors[l.bases[earlier.Declaration.Parent]], l.compared[0]).Settings
		t.Settings.Ignore, t.Settings.Severity, t.Settings.FailOn = now.Ignore, now.Severity, now.FailOn
	}
	l.link([]*target.Sync{t}, earlier, earlier.Cluster)
	return t, nil
}

// removalOf says how the change removes a sync of the base, or is empty if it does not. now is
// the head's sync of that name or directory, or nil: a sync may be removed and yet have one.
func (l linker) removalOf(earlier, now *target.Sync) string {
	const removed = "is removed"
	was := earlier.Declaration
	if now == nil || !now.Declaration.IsKnown() && was.PruneOnRemoval {
		if l.isDeleted(earlier) {
			return removed
		}
		return ""
	}
	is, parent := now.Declaration, l.bases[was.Parent]
	switch {
	case !was.PruneOnRemoval:
		return ""
	case was.Release != is.Release && was.Release != "" && is.Release != "":
		return "gets another release name or namespace, and is installed anew"
	case parent == nil || !parent.Declaration.IsKnown() || !l.isPrunedBy(parent, snapshot.IDOf(was.Object)):
		return ""
	case now.Cluster == l.headClusters[earlier.Cluster.Name] && is.Parent != nil:
		return fmt.Sprintf("moves from %s, which may prune it first, to %s", was.Parent.Name, is.Parent.Name)
	default:
		return removed
	}
}

// isPrunedBy reports whether a sync of the base would now delete one of its objects.
func (l linker) isPrunedBy(earlier *target.Sync, id known.ID) bool {
	now := l.successors[earlier]
	return now != nil && slices.ContainsFunc(slices.Collect(earlier.Find(id)), now.Deletes)
}

// isPastUnknown reports whether the sync, or one that may have declared it, was not built in the base. It notes that.
func (l linker) isPastUnknown(t *target.Sync) bool {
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

func isUnbuilt(t *target.Sync) bool { return t.Package.Unbuilt || t.Package.RenderFailure != nil }

// isDeleted reports whether the object behind a sync that the head no longer declares would be deleted.
func (l linker) isDeleted(earlier *target.Sync) bool {
	object := earlier.Declaration.Object
	if object == nil {
		return false
	}
	id, parent := snapshot.IDOf(object), l.bases[earlier.Declaration.Parent]
	successor := l.successors[parent]
	declares := func(t *target.Sync) bool { return t != nil && len(slices.Collect(t.Find(id))) > 0 }
	switch {
	case declares(successor):
		// It is a generator that has dropped one of its syncs, unless it could not be followed.
		return earlier.Declaration.Name != id.String() && !slices.ContainsFunc(l.compared, func(t *target.Sync) bool {
			return t.Declaration.Parent == successor.Declaration && t.Declaration.Name == id.String()
		})
	case parent != nil && parent.Declaration.IsKnown():
		return l.isPrunedBy(parent, id)
	case declares(earlier):
		// A sync that applies itself stops when its directory is gone.
		return false
	default:
		// Whoever applies the entry point is taken to delete what has left it.
		return (successor == nil || !successor.MayHaveMissed(id.Kind, id.Name)) &&
			!slices.ContainsFunc(l.compared, func(t *target.Sync) bool {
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
		for _, c := range earlier.Placed {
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
