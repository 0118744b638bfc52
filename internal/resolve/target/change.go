package target

import (
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// Past is what an earlier revision says of one sync.
type Past struct {
	// Base is nil if no change is checked, or if what the sync applied before is unknown.
	Base *Base
	// Edit is set if the change touches the sync, and some of the sync's objects are unknown.
	Edit *Edit
}

// Edit is the place where a change touches a sync: a field of an object, or else a file.
type Edit struct {
	Object *manifest.Object
	Path   diag.Path
	File   string
	// FailedBefore is set if an error kept the objects unknown in the base too.
	FailedBefore bool
}

// FirstVersions returns each sync once, on the first version that it is tried on.
func FirstVersions(targets []*Sync) []*Sync {
	seen := map[*follow.Declaration]bool{}
	return slices.DeleteFunc(slices.Clone(targets), func(t *Sync) bool {
		repeated := seen[t.Declaration]
		seen[t.Declaration] = true
		return repeated
	})
}

// WithPasts returns copies of the targets, and of their clusters, in which each sync has its past.
func WithPasts(targets []*Sync, pasts map[*follow.Declaration]Past) []*Sync {
	copies := map[*Sync]*Sync{}
	copyOf := func(t *Sync) *Sync {
		if copies[t] == nil {
			clone := *t
			clone.Past, clone.lazy = pasts[t.Declaration], &lazyPlan{}
			copies[t] = &clone
		}
		return copies[t]
	}
	clusters := map[*Cluster]*Cluster{}
	result := make([]*Sync, len(targets))
	for i, t := range targets {
		if clusters[t.Cluster] == nil {
			var syncs []*Sync
			for _, member := range t.Cluster.Syncs {
				syncs = append(syncs, copyOf(member))
			}
			clusters[t.Cluster] = NewCluster(t.Cluster.Name, syncs)
			clusters[t.Cluster].Unapplied = t.Cluster.Unapplied
		}
		result[i] = copyOf(t)
		result[i].Cluster = clusters[t.Cluster]
	}
	return result
}

// WhyUnchecked says why the sync's objects are unknown. It returns nil if the sync was built.
func (t *Sync) WhyUnchecked() *diag.Unchecked {
	switch {
	case t.Declaration.Unchecked != nil:
		return t.Declaration.Unchecked
	case t.Package.RenderFailure != nil:
		return &diag.Unchecked{Why: "it does not build", Help: fixOldError}
	case t.Declaration.SourceFault != nil:
		return &diag.Unchecked{Why: "its source has an error", Help: fixOldError}
	case t.Package.Unbuilt && len(t.Declaration.Faults) > 0, t.Package.Unbuilt && t.Declaration.Object == nil:
		return &diag.Unchecked{Why: "its declaration has an error", Help: fixOldError}
	default:
		return nil
	}
}

// UnreadFile is why a change to a sync goes unchecked although WhyUnchecked is nil.
var UnreadFile = &diag.Unchecked{Why: "an error keeps the file from being read", Help: fixOldError}

const fixOldError = "fix that error first; a run without --only-new and --baseline shows it"

// EditOf reports whether a change adds or alters a copy. The path is that of the first altered field.
func (t *Sync) EditOf(c PlacedObject) (path diag.Path, edited bool) {
	if t.Base == nil {
		return nil, false
	}
	earlier, existed := t.Earlier(c)
	switch {
	case !existed:
		return nil, true
	case c.IsSameAs(earlier.PlacedObject):
		return nil, false
	default:
		return tree.FirstDifference(earlier.Tree(), c.Tree())
	}
}
