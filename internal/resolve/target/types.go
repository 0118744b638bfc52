package target

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// variant is a CRD of the package and the clusters that get it.
type variant struct {
	crd *catalog.CRD
	on  clusterset.Set
}

// lookUpTypes fills the catalog, strongest source first, and gives each object its type.
func (t *Target) lookUpTypes(in Input) {
	t.Catalog = &catalog.Catalog{Release: t.Version.Minor, APIs: t.Settings.APIs}
	if listing := t.Package.APIResources; listing != nil && t.Applier.ValidatesSource {
		t.Catalog.Listed, _ = catalog.ParseAPIResources(string(listing.Data))
	}
	variants := map[schema.GroupKind][]variant{}
	var local []*catalog.CRD
	for _, object := range t.All {
		if !catalog.Defines(object.Object) {
			continue
		}
		switch crd := catalog.NewCRD(object.Object); {
		case object.Local:
			local = append(local, crd)
		case crd != nil && object.On != "":
			t.Catalog.Add(crd)
			variants[crd.Kind] = append(variants[crd.Kind], variant{crd, object.On})
		}
	}
	others := slices.Concat(local, t.missingFrom(in.ClusterCRDs), t.Library.CRDs)
	for _, live := range t.Live.OfKind(known.CRD) {
		others = append(others, catalog.NewCRD(live))
	}
	t.Catalog.Add(others...)
	last := t.missingFrom(in.RepositoryCRDs)
	t.Catalog.Add(last...)
	others = append(others, last...)
	// A cluster that gets no variant of a CRD knows its kind only from elsewhere.
	elsewhere := sync.OnceValue(func() *catalog.Catalog {
		c := &catalog.Catalog{Release: t.Catalog.Release, APIs: t.Catalog.APIs, Listed: t.Catalog.Listed}
		c.Add(others...)
		return c
	})

	types := map[schema.GroupVersionKind]catalog.Type{}
	for _, object := range t.All {
		found, seen := types[object.GVK]
		if !seen {
			found = t.Catalog.Lookup(object.GVK)
			types[object.GVK] = found
		}
		object.Type = found
		if own := variants[object.GroupKind()]; found.CRD != nil && len(own) > 0 && object.On != "" {
			if i := slices.IndexFunc(own, func(v variant) bool { return v.on.And(object.On) != "" }); i < 0 {
				object.Type = elsewhere().Lookup(object.GVK)
			} else if i > 0 {
				object.Type = own[i].crd.Type(object.GVK.Version)
			}
		}
	}
}

// missingFrom returns what the finder, which may be nil, has for the package's kinds that are still unknown.
func (t *Target) missingFrom(find catalog.Finder) (crds []*catalog.CRD) {
	if find == nil {
		return nil
	}
	for kind, objects := range t.byKind {
		if t.Catalog.Lookup(objects[0].GVK).Availability == catalog.Unknown {
			crds = append(crds, find(kind))
		}
	}
	return crds
}
