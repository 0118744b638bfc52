package configsync

import (
	"errors"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// layout is a source in one of Config Sync's formats.
type layout struct {
	format    settings.SourceFormat
	selectors Selectors
	// tree is set for a hierarchy.
	tree *Tree
}

func (behavior) Layout(pkg *source.Package, s settings.Settings) (target.Layout, error) {
	l := &layout{format: formatOf(pkg, s)}
	lacksFile := func(d *manifest.Document) bool { return d.File.Name == "" && len(d.Objects) > 0 }
	if l.format == settings.Hierarchy && slices.ContainsFunc(pkg.Documents, lacksFile) {
		return nil, errors.New("source-format hierarchy needs to know each object's file, and this input does not say")
	}
	return l, nil
}

func formatOf(pkg *source.Package, s settings.Settings) settings.SourceFormat {
	holdsRepo := func(d *manifest.Document) bool {
		return TopDir(d.File) == known.SystemDir && !d.Rendered && source.HoldsRepo(d)
	}
	switch {
	case s.SourceFormat != "":
		return s.SourceFormat
	case s.Namespace == "" && slices.ContainsFunc(pkg.Documents, holdsRepo):
		return settings.Hierarchy
	default:
		return settings.Unstructured
	}
}

func (l *layout) Reads(file *manifest.File) bool {
	return l.format != settings.Hierarchy || known.IsHierarchyDir(TopDir(file))
}

func (l *layout) Select(t *target.Sync) {
	if listing := t.Package.APIResources; listing != nil {
		// A listing that does not parse has a rule of its own.
		t.Catalog.Listed, _ = catalog.ParseAPIResources(string(listing.Data))
	}
	for _, o := range t.Declared {
		o.Unsent = known.IsDirective(o.GroupKind()) || IsUnmanaged(o)
	}
	adoptNamespace(t)
	l.selectors = findSelectors(t)
	l.selectClusters(t)
	if l.format == settings.Hierarchy {
		l.tree = newTree(t.OfKind(known.Namespace))
	}
	l.dropWithNamespaces(t)
}

// TreeOf returns the directories of a source in the hierarchy format, and nil for any other sync.
func TreeOf(t *target.Sync) *Tree {
	if own, isConfigSync := t.Layout.(*layout); isConfigSync {
		return own.tree
	}
	return nil
}

// IsHierarchy reports whether Config Sync reads the sync in its hierarchy format.
func IsHierarchy(t *target.Sync) bool { return TreeOf(t) != nil }
