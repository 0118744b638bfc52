package discover

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Open gathers the package's documents, building its kustomization if it has one.
func (in *Input) Open(ctx context.Context, env render.Env, s settings.Settings) (*source.Package, error) {
	switch {
	case in.list != nil:
		pkg := source.FromResourceList(in.list)
		pkg.Exclude = s.Exclude
		return pkg, nil
	case in.renderer != nil:
		pkg := &source.Package{Dir: in.dir, Exclude: s.Exclude}
		return pkg, pkg.Render(ctx, env, in.renderer)
	case in.dir == "":
		return in.openFiles(ctx, env.Files, s)
	}
	root := source.NewDirectory(env.Files, in.dir, s.Exclude)
	pkg := &source.Package{Dir: in.dir, APIResources: root.Read(apiResourcesName)}
	dir := follow.Directory{Directory: root, Index: in.index, ApplierIsSet: in.applierIsSet, Shared: in.omits != nil}
	// A hierarchy is never rendered.
	if s.SourceFormat != settings.Hierarchy {
		if renderer := target.ApplierNamed(s.Applier).Renderer(dir); renderer != nil {
			return pkg, build(ctx, env, pkg, root, renderer)
		}
	}
	pkg.Listing = root.List()
	return pkg, gather(ctx, env.Files, pkg, in.own(root, slices.Clone(pkg.Listing.Manifests)), s)
}

const apiResourcesName = "api-resources.txt"

// own leaves out the files of other syncs, and swaps in those that Config has read already.
func (in *Input) own(root source.Directory, files []*manifest.File) []*manifest.File {
	if dir := workspace.RealPath(root.Files, root.Path); in.omits != nil {
		files = slices.DeleteFunc(files, func(f *manifest.File) bool { return in.omits(filepath.Join(dir, f.Name)) })
	}
	loaded := map[string]*manifest.File{}
	for _, file := range in.files {
		loaded[file.Name] = file
	}
	for i, file := range files {
		if loaded[file.Name] != nil {
			files[i] = loaded[file.Name]
		}
	}
	return files
}

func (in *Input) openFiles(ctx context.Context, from workspace.FS, s settings.Settings) (*source.Package, error) {
	pkg := &source.Package{Partial: in.files[0].Absolute != ""}
	files := slices.DeleteFunc(slices.Clone(in.files), func(f *manifest.File) bool {
		return source.MatchAny(s.Exclude, f.Name, f.Absolute)
	})
	if s.SourceFormat == settings.Hierarchy {
		for _, file := range files {
			parts := strings.Split(file.Name, "/")
			file.Name = strings.Join(parts[max(slices.IndexFunc(parts, known.IsHierarchyDir), 0):], "/")
		}
	}
	return pkg, gather(ctx, from, pkg, files, s)
}

// gather reads the files that the applier may read, less those that the settings name as references.
func gather(ctx context.Context, from workspace.FS, p *source.Package, files []*manifest.File, s settings.Settings) error {
	references, reader := s.References(), target.ApplierNamed(s.Applier)
	files = slices.DeleteFunc(files, func(f *manifest.File) bool {
		if known.IsKustomization(f.Name) {
			f.Load(from)
			p.Kustomizations = append(p.Kustomizations, f)
			return true
		}
		isReference := !f.Explicit && slices.ContainsFunc(references, func(reference string) bool {
			// A reference that holds the whole package does not empty it.
			return workspace.Within(f.Absolute, reference) && len(f.Absolute)-len(reference) < len(f.Name)
		})
		// kpt fn render reads JSON, which kpt live apply does not.
		isRendered := reader.Setters == applier.SettersRun && !f.KrmIgnored
		return isReference || (!reader.Reads(f) && !f.IsKptfile() && !isRendered)
	})
	var err error
	p.Documents, err = source.Documents(ctx, from, files)
	helm.TraceComments(from, p.Documents)
	return err
}

func build(
	ctx context.Context, env render.Env, p *source.Package, root source.Directory, renderer render.Renderer,
) error {
	if err := p.Render(ctx, env, renderer); err != nil {
		return err
	}
	p.Exclude = root.Exclude
	if kptfile := root.Read(known.KptfileName); kptfile != nil {
		p.Documents = append(p.Documents, kptfile.Documents()...)
	}
	return nil
}
