// Package source finds packages and reads them into documents: from
// directories, files, streams, kustomizations and ResourceLists.
package source

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/resourcelist"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Package is everything that one applier run would be given.
type Package struct {
	// Dir is the package's directory, and empty if it has none.
	Dir       string
	Documents []*manifest.Document
	// Partial is set if files were named one by one, so that what is absent proves nothing.
	Partial bool
	// Kustomizations are those in subdirectories of a package that has none at its top.
	Kustomizations []*manifest.File
	// APIResources is api-resources.txt, if there is one.
	APIResources *manifest.File
	// RenderFailure is set if the package's kustomization does not build.
	RenderFailure *render.Failure

	// Exclude leaves out hosts' items and rendered objects, by the files that they came from.
	Exclude []settings.Glob

	list *resourcelist.List
}

// FromResourceList returns the package that a host sent.
func FromResourceList(list *resourcelist.List) *Package {
	return &Package{Documents: list.Items, list: list}
}

// Path is what a finding about the whole package gives as its file.
func (p *Package) Path() string { return filepath.ToSlash(p.Dir) }

// Parse reads every document, in parallel. visit is called from several goroutines.
func (p *Package) Parse(habits manifest.Habits, visit func(*manifest.Object, *tree.Node)) error {
	if err := ParseAll(p.Documents, habits, visit); err != nil {
		return err
	}
	if p.list != nil && p.list.Miscut() {
		if err := p.list.ParseWhole(); err != nil {
			return err
		}
		p.Documents = p.list.Items
		return p.Parse(habits, visit)
	}
	p.placeItems()
	p.Documents = slices.DeleteFunc(slices.Clone(p.Documents), func(d *manifest.Document) bool {
		return settings.MatchAny(p.Exclude, d.File.Name, d.File.Absolute)
	})
	p.setKustomizationsAside()
	return nil
}

// ParseAll reads documents in parallel.
func ParseAll(documents []*manifest.Document, habits manifest.Habits, visit func(*manifest.Object, *tree.Node)) error {
	return parallel.Each(len(documents), func(i int) error {
		documents[i].Read(habits, visit)
		// Stop early only where every applier would have to read the document.
		if documents[i].File.Handed {
			return PastLimit(documents[i])
		}
		return nil
	})
}

// PastLimit returns an error if a document that was read is past one of knvet's limits.
func PastLimit(document *manifest.Document) error {
	for _, defect := range document.Defects {
		if _, past := errors.AsType[tree.LimitError](defect.Err); past {
			return fmt.Errorf("%s: %w", document.Where(), defect.Err)
		}
	}
	return nil
}

// setKustomizationsAside keeps kustomization files from being taken for manifests.
func (p *Package) setKustomizationsAside() {
	p.Documents = slices.DeleteFunc(p.Documents, func(d *manifest.Document) bool {
		if known.IsKustomization(d.File.Name) && !d.Marks.Generated && !d.Rendered {
			p.Kustomizations = append(p.Kustomizations, d.File)
			return true
		}
		return len(d.Objects) == 1 && d.Objects[0].GVK.Group == known.KustomizeGroup
	})
	if p.Partial || slices.ContainsFunc(p.Kustomizations, func(f *manifest.File) bool { return f.Dir() == "." }) {
		p.Kustomizations = nil
	}
}
