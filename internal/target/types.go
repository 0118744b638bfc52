package target

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/catalog"
	"github.com/knvet/knvet/internal/known"
	"github.com/knvet/knvet/internal/settings"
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
	t.Catalog.Add(local...)
	t.Catalog.Add(t.Library.CRDs...)
	for _, live := range t.Live.OfKind(known.CRD) {
		t.Catalog.Add(catalog.NewCRD(live, live.Tree()))
	}

	types := map[schema.GroupVersionKind]catalog.Type{}
	for _, object := range t.All {
		found, seen := types[object.GVK]
		if !seen {
			found = t.Catalog.Lookup(object.GVK)
			types[object.GVK] = found
		}
		object.Type = found
		if found.CRD != nil {
			object.takeVariant(variants[found.CRD.Kind])
		}
	}
}

// takeVariant follows the first CRD that goes to the object's own clusters.
func (o *Object) takeVariant(variants []variant) {
	for _, v := range variants {
		if len(variants) > 1 && v.on.And(o.On) != "" {
			o.Type = v.crd.Type(o.GVK.Version)
			return
		}
	}
}
