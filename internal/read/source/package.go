// Package source reads a package into documents: from
// directories, files, streams, kustomizations and ResourceLists.
package source

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/resourcelist"
	"github.com/knvet/knvet/internal/read/workspace"
)

// Package is everything that one applier run would be given.
type Package struct {
	// Dir is the package's directory, and empty if it has none.
	Dir       string
	Documents []*manifest.Document
	// Partial is set if files were named one by one, so that what is absent proves nothing.
	Partial bool
	// Kustomizations are those that were not built. Files and items with one at their top have none: it may have built them.
	Kustomizations []*manifest.File
	// Listing is all that the directory holds, read or not. It is empty for what was built.
	Listing Listing
	// APIResources is api-resources.txt, if there is one.
	APIResources *manifest.File
	// RenderFailure is set if the package's kustomization does not build.
	RenderFailure *render.Finding
	// RenderWarnings describe what builds, though not as its author meant.
	RenderWarnings []render.Finding
	// OwnPlugins are the entries of its kustomizations that would run knvet.
	OwnPlugins []manifest.Site
	// Unbuilt is set if its objects are unknown. Unchecked says why, unless a finding does.
	Unbuilt   bool
	Unchecked *diag.Unchecked
	// Doubts bear on every finding of the package.
	Doubts diag.Doubts
	// Inputs are the files that it was read from, as absolute paths with links resolved.
	Inputs []string
	// Chart is set if it is a release.
	Chart *render.ChartInfo
	// Files is where a render read them. It is nil if there was none.
	Files workspace.FS

	// Exclude leaves out hosts' items and rendered objects, by the files that they came from.
	Exclude []Glob

	list   *resourcelist.List
	parsed bool
}

// FromResourceList returns the package that a host sent.
func FromResourceList(list *resourcelist.List) *Package {
	return &Package{Documents: list.Items, list: list}
}

// Render fills the package with what a renderer makes.
func (p *Package) Render(ctx context.Context, env render.Env, renderer render.Renderer) error {
	output, err := render.InCheckout(ctx, env, renderer)
	if err != nil {
		return err
	}
	p.Documents, p.RenderFailure, p.RenderWarnings = output.Documents, output.Failure, output.Warnings
	p.Files, p.Chart = env.Files, output.Chart
	p.Unbuilt, p.Unchecked, p.Inputs = output.Unchecked != nil, output.Unchecked, inRealDirectories(env.Files, output.Inputs)
	p.OwnPlugins = output.OwnPlugins
	return nil
}

// inRealDirectories resolves the links above each file, such as one on the way to the working directory.
func inRealDirectories(files workspace.FS, paths []string) []string {
	resolved, dirs := make([]string, len(paths)), map[string]string{}
	for i, path := range paths {
		dir, name := filepath.Split(path)
		if dirs[dir] == "" {
			dirs[dir] = workspace.RealPath(files, dir)
		}
		resolved[i] = filepath.Join(dirs[dir], name)
	}
	return resolved
}

// Path is what a finding about the whole package gives as its file.
func (p *Package) Path() string { return remote.Shown(filepath.ToSlash(p.Dir)) }

// Parse returns the package with its documents parsed. It never changes p.
func (p *Package) Parse(ctx context.Context, options manifest.ParseOptions) (_ *Package, err error) {
	parsed := *p
	if parsed.Documents, err = manifest.ParseAll(ctx, p.Documents, options); err != nil {
		return nil, err
	}
	if p.list != nil && p.list.Miscut(parsed.Documents) {
		if err := p.list.ParseWhole(); err != nil {
			return nil, err
		}
		parsed.Documents = p.list.Items
		return parsed.Parse(ctx, options)
	}
	if !p.parsed {
		parsed.placeItems()
	}
	parsed.Documents = slices.DeleteFunc(parsed.Documents, func(d *manifest.Document) bool {
		return MatchAny(p.Exclude, d.File.Name, d.File.Absolute)
	})
	parsed.setKustomizationsAside()
	parsed.parsed = true
	return &parsed, nil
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
	if p.Partial || p.Dir == "" && slices.ContainsFunc(p.Kustomizations, func(f *manifest.File) bool { return f.Dir() == "." }) {
		p.Kustomizations = nil
	}
}

// HoldsRepo reports whether a document that has been parsed declares a Repo. It
// goes by the text of one that has a fault, which must not change the format.
func HoldsRepo(d *manifest.Document) bool {
	return slices.ContainsFunc(d.Objects, func(o *manifest.Object) bool { return o.Is(known.Repo) }) ||
		len(d.Defects) > 0 && regexp.MustCompile(`kind\W+Repo\b`).Match(d.Data)
}
