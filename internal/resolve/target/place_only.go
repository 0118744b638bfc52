package target

import (
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// Placement is an object that an applier sends.
type Placement struct {
	// Object has the namespace that it ends up in.
	Object *manifest.Object
	// Clusters names those that select it, and is nil if all do.
	Clusters []string
}

// PlaceOnly says where the wanted objects of a package go. It is for discovery, which needs no more:
// it reads no CRD and no snapshot, and only those other objects that selection depends on.
func PlaceOnly(in Input, wanted func(*manifest.Object) bool) (placements []Placement, err error) {
	holdsWanted := func(d *manifest.Document) bool { return slices.ContainsFunc(d.Objects, wanted) }
	if !slices.ContainsFunc(in.Package.Documents, holdsWanted) {
		return nil, nil
	}
	pkg := *in.Package
	pkg.Documents = slices.DeleteFunc(slices.Clone(pkg.Documents), func(d *manifest.Document) bool {
		return !holdsWanted(d) && !slices.ContainsFunc(d.Objects, affectsSelection)
	})
	t := &Sync{Choice: in.Choice, Settings: in.Settings, Declaration: in.Declaration, Package: &pkg}
	t.Catalog = &catalog.Catalog{Release: release.Newest}
	if t.Layout, err = t.Applier.Layout(in.Package, t.Settings); err != nil {
		return nil, err
	}
	if err := t.collect(); err != nil {
		return nil, err
	}
	t.Layout.Select(t)
	for _, object := range t.Declared {
		object.Type = t.Catalog.Lookup(object.GVK)
	}
	if err := t.place(); err != nil {
		return nil, err
	}
	for _, placed := range t.Placed {
		if wanted(placed.Object.Object) && placed.Name != "" && t.Sends(placed.Object) {
			placements = append(placements, t.placementOf(placed))
		}
	}
	return placements, nil
}

func (t *Sync) placementOf(placed PlacedObject) Placement {
	object := *placed.Object.Object
	object.Namespace = placed.Namespace
	if placed.On == t.Everywhere {
		return Placement{Object: &object}
	}
	return Placement{Object: &object, Clusters: t.ClusterNames(placed.On)}
}

// affectsSelection reports whether an object names a cluster, or decides where other objects go.
func affectsSelection(o *manifest.Object) bool {
	return o.Is(known.Namespace) || known.IsSelecting(o.GroupKind()) || o.HasAnnotation(known.SelectClusterNames)
}
