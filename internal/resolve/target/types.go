package target

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// variant is a CRD of the package and the clusters that get it.
type variant struct {
	crd *catalog.CRD
	on  ClusterSet
}

// lookUpTypes fills the catalog, strongest source first, and gives each object its type.
func (t *Target) lookUpTypes() {
	t.Catalog = &catalog.Catalog{Release: t.Version.Minor}
	if listing := t.Package.APIResources; listing != nil && t.Applier == settings.ConfigSync {
		t.Catalog.Listed, _ = catalog.ParseAPIResources(string(listing.Data))
	}
	variants := map[schema.GroupKind][]variant{}
	var local []*catalog.CRD
	for _, object := range t.All {
		if !catalog.Defines(object.Object) {
			continue
		}
		switch crd := catalog.NewCRD(object.Object, object.Tree()); {
		case object.Local:
			local = append(local, crd)
		case crd != nil && object.On != "":
			t.Catalog.Add(crd)
			variants[crd.Kind] = append(variants[crd.Kind], variant{crd, object.On})
		}
	}
	others := slices.Concat(local, t.Library.CRDs)
	for _, live := range t.Live.OfKind(known.CRD) {
		others = append(others, catalog.NewCRD(live, live.Tree()))
	}
	t.Catalog.Add(others...)
	// A cluster that gets no variant of a CRD knows its kind only from elsewhere.
	elsewhere := sync.OnceValue(func() *catalog.Catalog {
		c := &catalog.Catalog{Release: t.Catalog.Release, Listed: t.Catalog.Listed}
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
