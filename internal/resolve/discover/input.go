package discover

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/resourcelist"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Input is where one package comes from. Its own config is read first, since
// the settings decide what else is.
type Input struct {
	dir string
	// files are those named or piped or, for a directory, those at its top.
	files []*manifest.File
	list  *resourcelist.List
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

// Config returns the Knvet object at the top of the package, or nil.
func (in *Input) Config(ctx context.Context, from workspace.FS) (*settings.Config, error) {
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
		configs = append(configs, source.ObjectsOfKind(file, known.Knvet.Kind)...)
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

// Open gathers the package's documents, building its kustomization if it has one.
func (in *Input) Open(ctx context.Context, env render.Env, s settings.Settings) (*source.Package, error) {
	switch {
	case in.list != nil:
		pkg := source.FromResourceList(in.list)
		pkg.Exclude = s.Exclude
		return pkg, nil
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
		return pkg, build(ctx, env, pkg, root)
	}
	return pkg, gather(ctx, env.Files, pkg, in.withLoaded(root.Manifests()), s)
}

const apiResourcesName = "api-resources.txt"

// withLoaded swaps in the files that Config has read already.
func (in *Input) withLoaded(files []*manifest.File) []*manifest.File {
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
	var references []string
	for _, name := range append([]string{s.Live}, s.CRDs...) {
		if absolute, err := filepath.Abs(name); err == nil && name != "" {
			references = append(references, filepath.ToSlash(absolute))
		}
	}
	files = slices.DeleteFunc(files, func(f *manifest.File) bool {
		if known.IsKustomization(f.Name) {
			p.Kustomizations = append(p.Kustomizations, f)
			return true
		}
		return !s.Applier.Reads(f) && !f.IsKptfile() || !f.Explicit && slices.ContainsFunc(references, func(reference string) bool {
			// A reference that holds the whole package does not empty it.
			return source.Within(filepath.ToSlash(f.Absolute), reference) && len(f.Absolute)-len(reference) < len(f.Name)
		})
	})
	var err error
	p.Documents, err = source.Documents(ctx, from, files)
	return err
}

func build(ctx context.Context, env render.Env, p *source.Package, root source.Directory) error {
	output, err := render.Kustomize{Dir: root.Path}.Render(ctx, env)
	if err != nil {
		return err
	}
	p.Documents, p.RenderFailure, p.Exclude = output.Documents, output.Failure, root.Exclude
	if kptfile := root.Read(known.KptfileName); kptfile != nil {
		p.Documents = append(p.Documents, kptfile.Documents()...)
	}
	return nil
}
