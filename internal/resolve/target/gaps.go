package target

import (
	"iter"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/provider"
)

// Gap is a sync whose objects are not all known.
type Gap struct {
	Sync  *Sync
	Cause GapCause
}

// GapCause says what of a sync is not known.
type GapCause uint8

const (
	// UnreadChart is a chart that was not rendered, or not with all its values.
	UnreadChart GapCause = iota + 1
	// UnreadSource is any other source that is not available.
	UnreadSource
	// FailedBuild is a directory of this repository that was not built, or not read in full.
	FailedBuild
	// BrokenFile is a file that cannot be parsed, and has the object's kind and name in its text.
	BrokenFile
)

// gapIndex holds a cluster's gaps by where they can put objects.
type gapIndex struct {
	byNamespace map[string][]Gap
	// anywhere can write to any namespace, and clusterScoped can apply what has none.
	anywhere, clusterScoped []Gap
	withDefects             []*Sync
}

func (c *Cluster) indexGaps() *gapIndex {
	x := &gapIndex{byNamespace: map[string][]Gap{}}
	for _, t := range c.Syncs {
		if len(t.Defects) > 0 {
			x.withDefects = append(x.withDefects, t)
		}
		gap := Gap{t, t.gapCause()}
		if gap.Cause == 0 {
			continue
		}
		reach := provider.ReachOf(t.Declaration.Object)
		if reach.IsChart {
			gap.Cause = UnreadChart
		}
		if reach.Namespaces == nil {
			x.anywhere = append(x.anywhere, gap)
		}
		for _, namespace := range reach.Namespaces {
			x.byNamespace[namespace] = append(x.byNamespace[namespace], gap)
		}
		if !t.NamespacedOnly {
			x.clusterScoped = append(x.clusterScoped, gap)
		}
	}
	return x
}

// gapCause is zero if all the sync's objects are known, but for those in files that cannot be parsed.
func (t *Sync) gapCause() GapCause {
	lacksValues := func(d *manifest.Document) bool { return d.Doubts.Has(diag.MissingValues) }
	switch {
	case t.Declaration.Unchecked != nil || t.Package.Unchecked != nil:
		return UnreadSource
	case t.Package.Unbuilt || t.Package.RenderFailure != nil || t.Unrendered > 0:
		return FailedBuild
	case t.Package.Partial && len(t.Cluster.Syncs) > 1:
		// Its own findings have the doubt PartialPackage.
		return FailedBuild
	case t.Package.Doubts.Has(diag.MissingValues) || slices.ContainsFunc(t.Documents, lacksValues):
		return UnreadChart
	default:
		return 0
	}
}

// Gaps yields those that may hold an object.
func (c *Cluster) Gaps(id known.ID) iter.Seq[Gap] {
	return func(yield func(Gap) bool) {
		x := c.gaps()
		for _, t := range x.withDefects {
			if t.gapCause() == 0 && t.MayHaveMissed(id.Kind, id.Name) && !yield(Gap{t, BrokenFile}) {
				return
			}
		}
		lists := [][]Gap{x.anywhere, x.byNamespace[id.Namespace]}
		if id.Namespace == "" {
			lists = [][]Gap{x.clusterScoped}
		}
		for _, gaps := range lists {
			for _, gap := range gaps {
				if gap.mayHold(id) && !yield(gap) {
					return
				}
			}
		}
	}
}

// mayHold takes a chart to make an applier's own objects only under a name that its release gives.
func (g Gap) mayHold(id known.ID) bool {
	if g.Cause != UnreadChart || !known.SteersApplier(id.GroupKind) {
		return true
	}
	declaring := g.Sync.Declaration.Object
	return declaring == nil || declaring.Content().Mentions(id.Name)
}

// IsFragment reports whether the syncs are likely to be only some of those that the real cluster has:
// the entry points neither declare a source, nor lead to syncs that declare others.
func (c *Cluster) IsFragment() bool { return isFragment(c) }

var isFragment = PerCluster(func(c *Cluster) bool {
	return !slices.ContainsFunc(c.Syncs, func(t *Sync) bool {
		if t.Declaration.Object != nil {
			return len(t.OfKind(known.FluxKustomization)) > 0
		}
		return slices.ContainsFunc(t.Declared, func(o *Object) bool { return o.GVK.Group == known.FluxSourceGroup })
	})
})
