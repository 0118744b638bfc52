package cluster

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
)

// definitions finds the CRDs that a sync's own package lacks. Each is read only once a kind of its group is asked for.
type definitions struct {
	// applied holds what the syncs of each cluster define, by group, and everywhere the same for all clusters.
	applied    map[*discover.Cluster]map[string][]*manifest.Object
	everywhere map[string][]*manifest.Object
	summaries  memo.Map[*manifest.Object, *catalog.CRD]
	// written holds the answers from the files of each repository.
	written memo.Map[kindIn, *catalog.CRD]
}

type kindIn struct {
	index *scan.Index
	kind  schema.GroupKind
}

func newDefinitions(syncs []*discover.Sync) *definitions {
	d := &definitions{applied: map[*discover.Cluster]map[string][]*manifest.Object{}, everywhere: map[string][]*manifest.Object{}}
	for _, s := range syncs {
		for _, object := range manifest.Objects(s.Package.Documents) {
			if !catalog.Defines(object) || target.IsMarkedLocal(object) && !s.Applier.SendsLocalConfig {
				continue
			}
			_, group, _ := strings.Cut(object.Name, ".")
			if object.Is(known.ConstraintTemplate) {
				group = known.ConstraintGroup
			}
			if d.applied[s.Cluster] == nil {
				d.applied[s.Cluster] = map[string][]*manifest.Object{}
			}
			d.applied[s.Cluster][group], d.everywhere[group] = append(d.applied[s.Cluster][group], object), append(d.everywhere[group], object)
		}
	}
	return d
}

func (d *definitions) ofCluster(cluster *discover.Cluster) catalog.Finder {
	return func(kind schema.GroupKind) *catalog.CRD {
		found := d.defining(kind, d.applied[cluster][kind.Group])
		if len(found) == 0 {
			return nil
		}
		// Several charts may bring a copy, and Helm never overwrites one from crds/.
		return cmp.Or(mostComplete(slices.Clone(found)), found[0])
	}
}

// ofRepository looks in all the repository that a search found the sync in.
func (d *definitions) ofRepository(s *discover.Sync) catalog.Finder {
	if s.Index == nil {
		return nil
	}
	return func(kind schema.GroupKind) *catalog.CRD {
		return d.written.Get(kindIn{s.Index, kind}, func() *catalog.CRD {
			applied, written := mostComplete(d.defining(kind, d.everywhere[kind.Group])), mostComplete(d.defining(kind,
				writtenFor(kind, s.Index)))
			// A copy as it is applied has its patches, but may be that of a cluster which lags behind.
			if applied == nil || written != nil && compareVersions(written, applied) > 0 {
				return written
			}
			return applied
		})
	}
}

// writtenFor parses the documents of a repository that may define a kind.
func writtenFor(kind schema.GroupKind, index *scan.Index) (objects []*manifest.Object) {
	definer, mention := known.CRD, kind
	if kind.Group == known.ConstraintGroup {
		definer, mention.Group = known.ConstraintTemplate, ""
	}
	for _, document := range index.Documents(definer) {
		if scan.Mentions(document.Data, mention) {
			objects = append(objects, index.Parse(document).Objects...)
		}
	}
	return objects
}

func (d *definitions) defining(kind schema.GroupKind, objects []*manifest.Object) (found []*catalog.CRD) {
	for _, object := range objects {
		if crd := d.summaries.Get(object, func() *catalog.CRD { return catalog.NewCRD(object) }); crd != nil && crd.Kind == kind {
			found = append(found, crd)
		}
	}
	return found
}

// mostComplete picks among copies of a CRD.
// A stale copy or a patch lacks versions or fields, and would give false errors.
func mostComplete(crds []*catalog.CRD) *catalog.CRD {
	if crds = slices.DeleteFunc(crds, func(crd *catalog.CRD) bool { return crd.Malformed }); len(crds) == 0 {
		return nil
	}
	return slices.MaxFunc(crds, func(a, b *catalog.CRD) int {
		return cmp.Or(compareVersions(a, b), cmp.Compare(len(a.Source.Content()), len(b.Source.Content())))
	})
}

// compareVersions orders two copies of a CRD by the newest version that each serves.
func compareVersions(a, b *catalog.CRD) int {
	newest := func(crd *catalog.CRD) string {
		return slices.MaxFunc(append([]string{""}, crd.Served...), version.CompareKubeAwareVersionStrings)
	}
	return version.CompareKubeAwareVersionStrings(newest(a), newest(b))
}
