package discover

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/resourcelist"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/flux"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Input is where one package comes from. Its own config is read first, since
// the settings decide what else is.
type Input struct {
	dir string
	// files are those named or piped or, for a directory, those at its top.
	files []*manifest.File
	list  *resourcelist.List
	// renderer, if set, makes the documents in place of the directory's own files.
	renderer render.Renderer
	// mayBeDeclared is set if the repository has syncs that show only once a chart is rendered with the right values.
	mayBeDeclared bool
	// reason says why the applier is inferred, if the kind of input tells that.
	reason string
	// omits, if set, tells by their real paths the files of the directory that belong to other syncs.
	omits func(path string) bool
}

// home returns the directory that holds the input, or "" for a stream.
func (in *Input) home() string {
	if in.dir == "" && in.list == nil && in.files[0].Absolute != "" {
		return filepath.Dir(in.files[0].Path)
	}
	return in.dir
}

// FromStream returns the package that a stream holds: YAML, JSON, a List or a ResourceList.
func FromStream(read func() ([]byte, error)) (*Input, error) {
	file := &manifest.File{Path: "<stdin>", Explicit: true}
	data, err := read()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	file.SetData(data)
	if bytes.Contains(file.Data, []byte(resourcelist.Kind)) {
		// Anything else that has the word is read as manifests, and checked as such.
		if list, err := resourcelist.Parse(file.Data); err == nil {
			return &Input{list: list}, nil
		}
	}
	return &Input{files: []*manifest.File{file}}, nil
}

// Config returns the Knvet object at the top of the package, or nil. It passes over the shared files.
func (in *Input) Config(ctx context.Context, from workspace.FS, shared []string) (*settings.Config, error) {
	if in.list != nil {
		if in.list.Config.Get("kind").Str() != settings.Kind {
			return nil, nil
		}
		return &settings.Config{Object: in.list.Config, File: "functionConfig"}, nil
	}
	if in.dir != "" {
		top, err := source.NewDirectory(from, in.dir, nil)
		if err != nil {
			return nil, err
		}
		in.files = top.TopManifests()
	}
	if err := source.Load(ctx, from, in.files); err != nil {
		return nil, err
	}
	var configs []*manifest.Object
	for _, file := range in.files {
		if found := source.ObjectsOfKind(file, known.Knvet.Kind); len(found) > 0 && !isShared(from, file, shared) {
			configs = append(configs, found...)
		}
	}
	switch len(configs) {
	case 0:
		return nil, nil
	case 1:
		return new(settings.ConfigOf(configs[0])), nil
	default:
		return nil, fmt.Errorf("%s and %s both hold a %s config; choose one with --config",
			configs[0].Doc.Where(), configs[1].Doc.Where(), settings.Kind)
	}
}

func isShared(from workspace.FS, file *manifest.File, shared []string) bool {
	return slices.Contains(shared, filepath.Join(workspace.RealPath(from, filepath.Dir(file.Absolute)), filepath.Base(file.Absolute)))
}

// sync reads the package, and parses it as its applier does.
func (in *Input) sync(ctx context.Context, env render.Env, clusters *capabilities, s settings.Settings) (*Sync, error) {
	var asked atomic.Bool
	described := s
	env.Timeout, env.Cluster = s.BuildTimeout, func() render.Cluster {
		asked.Store(true)
		return clusters.describe(ctx, env.Files, described)
	}
	env.Charts = func(chart render.Chart) render.Renderer { return helm.ForKustomization(env.Files, chart) }
	pkg, err := in.Open(ctx, env, s)
	if err != nil {
		return nil, err
	}
	sync, err := newSync(ctx, pkg, s)
	if err == nil {
		err = sync.applySetters(ctx, env)
	}
	if err != nil {
		return nil, err
	}
	// A chart may give each version other objects.
	for i := 0; asked.Load() && i < len(s.OtherVersions); i++ {
		described.KubernetesVersion = &s.OtherVersions[i]
		other, err := in.Open(ctx, env, s)
		if err == nil {
			other, err = other.Parse(ctx, sync.Applier.Parse)
		}
		if err != nil {
			return nil, err
		}
		sync.OtherPackages = append(sync.OtherPackages, other)
	}
	if in.reason != "" {
		sync.Reason, sync.Inferred = in.reason, true
	}
	if in.dir == "" && len(in.files) > 0 {
		sync.Declaration.Name, sync.Cluster.Name = in.files[0].Path, in.files[0].Path
	}
	if sync.Declaration.Unchecked = pkg.Unchecked; pkg.Inputs == nil && in.list == nil {
		sync.Package.Inputs = filesRead(env.Files, sync)
	}
	return sync, nil
}

// filesRead returns the real paths of the files that the applier takes from a package that is not rendered.
func filesRead(from workspace.FS, sync *Sync) (paths []string) {
	pkg := sync.Package
	isHierarchy := target.FormatOf(sync.Applier, sync.Settings, pkg) == settings.Hierarchy
	files := slices.Clone(pkg.Kustomizations)
	for _, document := range pkg.Documents {
		files = append(files, document.File)
	}
	dir := workspace.RealPath(from, pkg.Dir)
	for _, file := range slices.Compact(files) {
		switch {
		case file.Absolute == "" || !file.IsKptfile() && !sync.Applier.Reads(file) || isHierarchy && !known.IsHierarchyDir(target.TopDir(file)):
		case pkg.Dir == "":
			paths = append(paths, workspace.RealPath(from, file.Absolute))
		default:
			paths = append(paths, filepath.Join(dir, file.Name))
		}
	}
	return paths
}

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
	root, err := source.NewDirectory(env.Files, in.dir, s.Exclude)
	if err != nil {
		return nil, err
	}
	pkg := &source.Package{Dir: in.dir, APIResources: root.Read(apiResourcesName)}
	// Neither kpt, on a package of its own, nor a hierarchy is ever rendered.
	asWritten := s.SourceFormat == settings.Hierarchy || s.Applier != nil && s.Applier.ReadsKptfile && root.Has(known.KptfileName)
	if !asWritten && root.HasKustomization() {
		return pkg, build(ctx, env, pkg, root, s.Applier != nil && s.Applier.BuildsRootOnly)
	}
	if s.Applier != nil && s.Applier.GeneratesKustomization && in.omits == nil {
		pkg.Exclude = root.Exclude
		return pkg, pkg.Render(ctx, env, flux.Directory(root))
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
	references := s.References()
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
		return isReference || !s.Applier.Reads(f) && !f.IsKptfile() && (!s.Applier.ReadsKptfile || f.KrmIgnored)
	})
	var err error
	p.Documents, err = source.Documents(ctx, from, files)
	helm.TraceComments(from, p.Documents)
	return err
}

func build(ctx context.Context, env render.Env, p *source.Package, root source.Directory, rootOnly bool) error {
	if err := p.Render(ctx, env, render.Kustomize{Dir: root.Path, RootOnly: rootOnly}); err != nil {
		return err
	}
	p.Exclude = root.Exclude
	if kptfile := root.Read(known.KptfileName); kptfile != nil {
		p.Documents = append(p.Documents, kptfile.Documents()...)
	}
	return nil
}
