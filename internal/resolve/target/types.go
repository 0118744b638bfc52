package target

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// variant is a CRD of the package and the clusters that get it.
type variant struct {
	crd *catalog.CRD
	on  clusterset.Set
}

// addOwnDefinitions adds the CRDs that the sync applies to its catalog. It returns them by kind, and its local ones.
func (t *Sync) addOwnDefinitions() (map[schema.GroupKind][]variant, []*catalog.CRD) {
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
	return variants, local
}

// lookUpTypes fills the catalog, strongest source first, and gives each object its type.
func (t *Sync) lookUpTypes(in Input) error {
	variants, local := t.addOwnDefinitions()
	unknown := t.unknownKinds()
	library, err := t.Library.Definitions(unknown)
	if err != nil {
		return err
	}
	others := slices.Concat(local, t.missingFrom(in.ClusterCRDs, unknown), library)
	for _, live := range t.Live.OfKind(known.CRD) {
		others = append(others, catalog.NewCRD(live))
	}
	t.Pins = in.Pins
	for _, gvk := range unknown {
		if pin := t.Pins[gvk]; pin != nil {
			others = append(others, pin.CRD)
		}
	}
	t.Catalog.Add(others...)
	last := t.missingFrom(in.RepositoryCRDs, unknown)
	t.Catalog.Add(last...)
	t.unappliedCRDs = last
	others = append(others, last...)
	bundled := t.bundledFor(unknown)
	t.Catalog.Add(bundled...)
	others = append(others, bundled...)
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
	return nil
}

// IsUnapplied reports whether a definition was only found in the repository, and no sync gives it to this cluster.
func (t *Sync) IsUnapplied(crd *catalog.CRD) bool {
	return crd != nil && slices.Contains(t.unappliedCRDs, crd)
}

// unknownKinds returns the kinds of the package that the catalog does not know yet.
func (t *Sync) unknownKinds() (unknown []schema.GroupVersionKind) {
	seen := map[schema.GroupVersionKind]bool{}
	for _, object := range t.All {
		if !seen[object.GVK] && t.Catalog.Lookup(object.GVK).Availability == catalog.Unknown {
			unknown = append(unknown, object.GVK)
		}
		seen[object.GVK] = true
	}
	return unknown
}

// missingFrom returns what the finder, which may be nil, has for those of the kinds that are still unknown.
func (t *Sync) missingFrom(find catalog.Finder, kinds []schema.GroupVersionKind) (crds []*catalog.CRD) {
	if find == nil {
		return nil
	}
	for _, gvk := range kinds {
		if t.Catalog.Lookup(gvk).Availability == catalog.Unknown {
			crds = append(crds, find(gvk.GroupKind()))
		}
	}
	return crds
}

// bundledFor returns knvet's own definitions of those of the kinds that are still unknown.
func (t *Sync) bundledFor(kinds []schema.GroupVersionKind) (crds []*catalog.CRD) {
	for _, gvk := range kinds {
		if t.Catalog.Lookup(gvk).Availability == catalog.Unknown {
			crds = append(crds, catalog.Bundled(gvk))
		}
	}
	return crds
}

// KindsIn lists the kinds of a group that have an available definition, used or not.
// Those of a schema catalogue are in lower case.
func (t *Sync) KindsIn(group string) []schema.GroupVersionKind {
	kinds := t.Library.SchemasIn(group)
	for _, gvk := range slices.AppendSeq(catalog.BundledKinds(), maps.Keys(t.Pins)) {
		if gvk.Group == group {
			kinds = append(kinds, gvk)
		}
	}
	for _, name := range t.Catalog.KindsIn(group) {
		kinds = append(kinds, schema.GroupVersionKind{Group: group, Kind: name})
	}
	for _, applied := range t.Cluster.OfKind(known.CRD) {
		if _, of, _ := strings.Cut(applied.Name, "."); of == group {
			kinds = append(kinds, schema.GroupVersionKind{Group: group, Kind: applied.Tree().Get("spec", "names", "kind").Str()})
		}
	}
	return kinds
}

// isNamespaced takes a kind of unknown scope to be so if the package has objects of it, which are placed alike.
func (t *Sync) isNamespaced(live *manifest.Object) bool {
	scope := t.Catalog.Lookup(live.GVK).Scope
	return scope == catalog.Namespaced || scope == catalog.UnknownScope && len(t.OfKind(live.GroupKind())) > 0
}
