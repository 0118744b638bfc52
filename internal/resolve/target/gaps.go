package target

import (
	"iter"
	"slices"
	"strings"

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

// gapIndex holds a cluster's gaps by what they can hold.
type gapIndex struct {
	charts, others gapsByReach
	// chartsByName holds the charts by each name that their releases give.
	chartsByName map[string][]Gap
	withDefects  []*Sync
}

// gapsByReach is by namespace. Those that can write to any are under the wildcard, and
// those that can apply cluster-scoped objects under the empty one.
type gapsByReach map[string][]Gap

func (g gapsByReach) add(gap Gap, namespaces []string) {
	if namespaces == nil {
		namespaces = []string{provider.Wildcard}
	}
	for _, namespace := range namespaces {
		g[namespace] = append(g[namespace], gap)
	}
	if !gap.Sync.NamespacedOnly {
		g[""] = append(g[""], gap)
	}
}

func (g gapsByReach) reaching(namespace string) [][]Gap {
	if namespace == "" {
		return [][]Gap{g[""]}
	}
	return [][]Gap{g[provider.Wildcard], g[namespace]}
}

func (c *Cluster) indexGaps() *gapIndex {
	x := &gapIndex{charts: gapsByReach{}, others: gapsByReach{}, chartsByName: map[string][]Gap{}}
	for _, t := range c.Syncs {
		cause := t.gapCause()
		if cause == 0 {
			if len(t.Defects) > 0 {
				x.withDefects = append(x.withDefects, t)
			}
			continue
		}
		reach := provider.ReachOf(t.Declaration.Object)
		if c.installsFlux(t) {
			reach = provider.Reach{Namespaces: []string{known.FluxNamespace}, IsChart: true}
		}
		if !reach.IsChart && cause != UnreadChart {
			x.others.add(Gap{t, cause}, reach.Namespaces)
			continue
		}
		x.charts.add(Gap{t, UnreadChart}, reach.Namespaces)
		for _, name := range reach.Names {
			x.chartsByName[name] = append(x.chartsByName[name], Gap{t, UnreadChart})
		}
	}
	return x
}

// installsFlux reports whether a sync applies Flux's published manifests, which hold no more than its chart would.
func (c *Cluster) installsFlux(t *Sync) bool {
	o := t.Declaration.Object
	if o == nil || !o.Is(known.FluxKustomization) {
		return false
	}
	source := known.ID{Namespace: o.Namespace, Name: o.Get("spec", "sourceRef", "name").Str()}
	source.Group, source.Kind = known.FluxSourceGroup, o.Get("spec", "sourceRef", "kind").Str()
	return slices.ContainsFunc(c.Find(source), func(repository ClusterObject) bool {
		return strings.HasSuffix(repository.Get("spec", "url").Str(), "/fluxcd/flux-manifests")
	})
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

// Gaps yields those that may hold an object, the charts last. A chart is
// taken to make an applier's own objects only under a name that its release gives.
func (c *Cluster) Gaps(id known.ID) iter.Seq[Gap] {
	x := c.gaps()
	var broken []Gap
	for _, t := range x.withDefects {
		if t.MayHaveMissed(id.Kind, id.Name) {
			broken = append(broken, Gap{t, BrokenFile})
		}
	}
	charts := x.charts.reaching(id.Namespace)
	if known.SteersApplier(id.GroupKind) {
		charts = [][]Gap{x.chartsByName[id.Name]}
	}
	return func(yield func(Gap) bool) {
		for _, gaps := range slices.Concat([][]Gap{broken}, x.others.reaching(id.Namespace), charts) {
			for _, gap := range gaps {
				if !yield(gap) {
					return
				}
			}
		}
	}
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
