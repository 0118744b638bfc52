package change

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
)

// linker gives each sync its past.
type linker struct {
	*Change
	head, base []*target.Sync
	refused    map[*target.Object]bool
	// heads and bases hold the syncs of each side, on their first version.
	heads, bases map[*follow.Declaration]*target.Sync
	indexes      map[*follow.Declaration]*scan.Index
	// successors maps a sync of the base to the same one in the head, or to what is left of it.
	successors map[*target.Sync]*target.Sync
	// comparable is the part of successors whose past is known.
	comparable map[*target.Sync]*target.Sync
	// unknown holds the head's syncs whose past is unknown.
	unknown map[*follow.Declaration]bool
	// baseClusters has, for each cluster of the head, that of its name in the base, or else that of one of its syncs.
	baseClusters map[string]*target.Cluster

	pasts   map[*follow.Declaration]target.Past
	removed []*target.Sync
	// inputs holds the changed files of a sync of the base, once they are asked for.
	inputs memo.Map[*target.Sync, []string]
	// allNamedPaths returns the directories and values files of the syncs of both sides.
	allNamedPaths func() workspace.Scope
}

func newLinker(c *Change, head Side, base Base) *linker {
	l := &linker{
		Change: c, head: target.FirstVersions(head.Targets), base: target.FirstVersions(base.Targets), refused: base.Refused,
		heads: map[*follow.Declaration]*target.Sync{}, bases: map[*follow.Declaration]*target.Sync{},
		successors: map[*target.Sync]*target.Sync{}, comparable: map[*target.Sync]*target.Sync{},
		baseClusters: map[string]*target.Cluster{}, pasts: map[*follow.Declaration]target.Past{},
		indexes: map[*follow.Declaration]*scan.Index{}, unknown: map[*follow.Declaration]bool{},
	}
	l.allNamedPaths = sync.OnceValue(l.gatherNamedPaths)
	c.headClusters = map[string]*target.Cluster{}
	for _, found := range slices.Concat(head.Repository.Syncs, base.Repository.Syncs) {
		l.indexes[found.Declaration] = found.Index
	}
	wasCluster := map[string]bool{}
	for _, t := range l.base {
		l.bases[t.Declaration], l.baseClusters[t.Cluster.Name] = t, t.Cluster
		wasCluster[t.Cluster.Name] = true
	}
	for _, t := range l.head {
		l.heads[t.Declaration], l.headClusters[t.Cluster.Name] = t, t.Cluster
		if earlier := c.pairs[t.Declaration]; earlier != nil {
			l.succeed(earlier, t, wasCluster[t.Cluster.Name])
		}
		l.unknown[t.Declaration] = l.isPastUnknown(t)
	}
	return l
}

// succeed records that two syncs are the same. If their clusters have other names, the cluster has been renamed,
// unless the base has the head's cluster too. The sync is then new to that cluster, as is one that is switched on.
func (l *linker) succeed(earlier, now *target.Sync, clusterExisted bool) {
	l.successors[earlier] = now
	was, is := earlier.Cluster.Name, now.Cluster.Name
	isSwitchedOn := earlier.Declaration.SwitchedOffBy != "" && isApplied(now)
	joinsCluster := was != is && clusterExisted && now.Declaration.IsKnown() && isApplied(now)
	if isSwitchedOn || joinsCluster {
		delete(l.pairs, now.Declaration)
		return
	}
	l.baseClusters[is] = cmp.Or(l.baseClusters[is], earlier.Cluster)
	if now.Declaration.IsKnown() || !earlier.Declaration.IsKnown() {
		l.headClusters[was] = cmp.Or(l.headClusters[was], now.Cluster)
	}
}

// link sets the change's Head.
func (l *linker) link() error {
	// A parent comes before its syncs.
	for _, earlier := range l.base {
		if err := l.linkToSuccessor(earlier); err != nil {
			return err
		}
	}
	for _, t := range l.head {
		if l.pasts[t.Declaration].Base == nil {
			l.setBase(t, nil, l.baseClusters[t.Cluster.Name])
		}
		if isApplied(t) {
			l.setEdit(t, l.editOf(t, l.pairs[t.Declaration]))
		}
	}
	l.noteRefused()
	l.Head = target.WithPasts(slices.Concat(l.Head, l.removed), l.pasts)
	return nil
}

func (l *linker) linkToSuccessor(earlier *target.Sync) error {
	if earlier.Declaration.SwitchedOffBy != "" {
		return nil
	}
	now := l.successors[earlier]
	removal := l.removalOf(earlier, now)
	switch {
	case removal != "":
		return l.remove(earlier, removal, earlier.Declaration.PruneOnRemoval)
	case now != nil && l.pairs[now.Declaration] == earlier:
		l.setBase(now, earlier, earlier.Cluster)
	case now == nil && earlier.WhyUnchecked() != nil && l.hasLeft(earlier):
		return l.remove(earlier, "leaves the repository", false)
	}
	return nil
}

// setBase does nothing if the sync's past is unknown, or if nothing applies it.
func (l *linker) setBase(t, earlier *target.Sync, cluster *target.Cluster) {
	if !isApplied(t) || l.unknown[t.Declaration] {
		return
	}
	base := &target.Base{Sync: earlier, Cluster: cluster, Successors: l.comparable, Refused: l.refused}
	l.pasts[t.Declaration] = target.Past{Base: base}
	if earlier != nil {
		l.comparable[earlier] = t
	}
}

func (l *linker) setEdit(t *target.Sync, edit *target.Edit) {
	if edit != nil {
		l.pasts[t.Declaration] = target.Past{Base: l.pasts[t.Declaration].Base, Edit: edit}
		l.partial = true
	}
}

// remove adds a target for what is left of a sync that the change removes.
func (l *linker) remove(earlier *target.Sync, removal string, prunes bool) error {
	// Its findings are the change's, so today's settings grade them.
	settings := earlier.Settings
	settings.Ignore = nil
	if len(l.head) > 0 {
		today := cmp.Or(l.successors[l.bases[earlier.Declaration.Parent]], l.head[0]).Settings
		settings.Ignore, settings.Severity, settings.FailOn = today.Ignore, today.Severity, today.FailOn
	}
	t, err := target.Removed(earlier, l.headClusters[earlier.Cluster.Name], removal, settings)
	if err != nil {
		return err
	}
	t.Declaration.PruneOnRemoval = prunes
	if now := l.successors[earlier]; now != nil && now.Cluster != t.Cluster {
		// Its files are still there, but nothing applies them.
		for d := now.Declaration; d != nil && (d == now.Declaration || l.pairs[d] == nil); d = d.Parent {
			l.unknown[d] = true
		}
	}
	l.successors[earlier] = t
	l.removed = append(l.removed, t)
	l.setBase(t, earlier, earlier.Cluster)
	if earlier.WhyUnchecked() != nil {
		l.setEdit(t, l.editOfRemoval(earlier))
	}
	return nil
}

// hasLeft reports whether the repository no longer has a sync. It may only be excluded, or hidden by a fault.
func (l *linker) hasLeft(earlier *target.Sync) bool {
	object := earlier.Declaration.Object
	if object == nil {
		return l.changedFileOf(earlier) != ""
	}
	id, parent := snapshot.IDOf(object), l.comparable[l.bases[earlier.Declaration.Parent]]
	return parent != nil && !parent.MayHaveMissed(id.Kind, id.Name) && len(parent.Cluster.Find(id)) == 0
}

// removalOf says how the change removes a sync of the base, or is empty if it does not. now is
// the head's sync of that name or directory, or nil: a sync may be removed and yet have one.
func (l *linker) removalOf(earlier, now *target.Sync) string {
	const removed = "is removed"
	was := earlier.Declaration
	if now == nil || (!now.Declaration.IsKnown() && was.PruneOnRemoval) {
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
	case is.ReinstallsForNewChart && isOtherChart(earlier.Package.Chart, now.Package.Chart):
		return "gets a chart of another name, and is installed anew"
	case parent == nil || !parent.Declaration.IsKnown() || !l.isPrunedBy(parent, snapshot.IDOf(was.Object)):
		return ""
	case now.Cluster == l.headClusters[earlier.Cluster.Name] && is.Parent != nil:
		return fmt.Sprintf("moves from %s, which may prune it first, to %s", was.Parent.Name, is.Parent.Name)
	default:
		return removed
	}
}

func isOtherChart(a, b *render.ChartInfo) bool { return a != nil && b != nil && a.Name != b.Name }

// isPrunedBy reports whether a sync of the base would now delete one of its objects.
func (l *linker) isPrunedBy(earlier *target.Sync, id known.ID) bool {
	now := l.comparable[earlier]
	return now != nil && slices.ContainsFunc(slices.Collect(earlier.Find(id)), now.Deletes)
}

// isPastUnknown reports whether the sync, or one that may have declared it, was not built in the base. It notes that.
func (l *linker) isPastUnknown(t *target.Sync) bool {
	earlier := l.pairs[t.Declaration]
	switch {
	case earlier == nil:
		return l.unknown[t.Declaration.Parent]
	case !isApplied(t):
	case isUnbuilt(earlier) && !isUnbuilt(t):
		l.noteGap(t.Declaration.Name + " did not build in the base, so its objects are not compared")
	case earlier.Package.Unbuilt && !t.Package.Unbuilt:
		l.noteGap(t.Declaration.Name + " was rendered only in part in the base, so the rest is not compared")
	default:
		for _, defect := range earlier.Defects {
			if file := defect.Doc.File; l.files.has(file.Absolute) {
				l.noteGap(file.Path + " could not be read in the base, so what it held is not compared")
			}
		}
	}
	return isUnbuilt(earlier)
}

// isUnbuilt is false for a sync that is rendered in part, since the objects that did come out can be compared.
func isUnbuilt(t *target.Sync) bool {
	return t.Package.RenderFailure != nil || (t.Package.Unbuilt && len(t.Declared) == 0)
}

// isApplied is false for a loose file, and for a sync that is switched off.
func isApplied(t *target.Sync) bool { return !t.Declaration.Loose && t.Declaration.SwitchedOffBy == "" }

// isDeleted reports whether the object behind a sync that the head no longer declares would be deleted.
func (l *linker) isDeleted(earlier *target.Sync) bool {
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
		isGenerator := func(t *target.Sync) bool {
			return t.Declaration.Parent == successor.Declaration && t.Declaration.Name == id.String()
		}
		return earlier.Declaration.Name != id.String() && !slices.ContainsFunc(l.head, isGenerator)
	case parent != nil && parent.Declaration.IsKnown():
		return l.isPrunedBy(parent, id)
	case declares(earlier):
		// A sync that applies itself stops when its directory is gone.
		return false
	default:
		// Whoever applies the entry point is taken to delete what has left it.
		if successor != nil && successor.MayHaveMissed(id.Kind, id.Name) {
			return false
		}
		return !slices.ContainsFunc(l.head, func(t *target.Sync) bool {
			return len(t.Defects) > 0 && t.MayHaveMissed(id.Kind, id.Name)
		})
	}
}

// noteRefused names the objects that the change touches, and that had errors before.
func (l *linker) noteRefused() {
	var first string
	touched := map[*target.Object]bool{}
	for _, earlier := range l.base {
		successor := l.comparable[earlier]
		for _, c := range earlier.Placed {
			if successor == nil || !l.refused[c.Object] {
				continue
			}
			if !slices.ContainsFunc(slices.Collect(successor.Find(c.ID())), c.IsSameAs) {
				first = cmp.Or(first, c.ID().String())
				touched[c.Object] = true
			}
		}
	}
	switch {
	case len(touched) == 1:
		l.noteGap(first + " had errors in the base, so it is not compared")
	case len(touched) > 1:
		l.noteGap(fmt.Sprintf("%s and %d more had errors in the base, so they are not compared", first, len(touched)-1))
	}
}
