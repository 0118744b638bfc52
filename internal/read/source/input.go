package source

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/resourcelist"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/support/parallel"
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
func FromStream(stream io.Reader) (*Input, error) {
	file := &manifest.File{Path: "<stdin>", Handed: true}
	data, err := manifest.ReadStream(stream)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	file.SetData(data)
	if bytes.Contains(file.Data, []byte(resourcelist.Kind)) {
		// Anything else that has the word is read as manifests, and judged as such.
		if list, err := resourcelist.Parse(file.Data); err == nil {
			return &Input{list: list}, nil
		}
	}
	return &Input{files: []*manifest.File{file}}, nil
}

// Config returns the Knvet object at the top of the package, or nil.
func (in *Input) Config() (*settings.Config, error) {
	if in.list != nil {
		if in.list.Config.Get("kind").Str() != settings.Kind {
			return nil, nil
		}
		return &settings.Config{Object: in.list.Config, File: "functionConfig"}, nil
	}
	if in.dir != "" {
		top, err := newDirectory(in.dir, nil)
		if err != nil {
			return nil, err
		}
		in.files = top.manifests(".", false, ignoreState{})
	}
	if err := load(in.files); err != nil {
		return nil, err
	}
	var configs []*manifest.Object
	for _, file := range in.files {
		configs = append(configs, objectsOfKind(file, known.Knvet.Kind)...)
	}
	switch len(configs) {
	case 0:
		return nil, nil
	case 1:
		return new(configOf(configs[0])), nil
	default:
		return nil, fmt.Errorf("%s and %s both hold a %s config; choose one with --config",
			configs[0].Doc.Where(), configs[1].Doc.Where(), settings.Kind)
	}
}

// Open gathers the package's documents, building its kustomization if it has one.
func (in *Input) Open(s settings.Settings, allow render.Permissions) (*Package, error) {
	switch {
	case in.list != nil:
		pkg := FromResourceList(in.list)
		pkg.Exclude = s.Exclude
		return pkg, nil
	case in.dir == "":
		return in.openFiles(s)
	}
	root, err := newDirectory(in.dir, s.Exclude)
	if err != nil {
		return nil, err
	}
	pkg := &Package{Dir: in.dir}
	if root.has(apiResourcesName) {
		pkg.APIResources = root.file(apiResourcesName)
		pkg.APIResources.Load()
	}
	// Neither kpt, on a package of its own, nor a hierarchy is ever rendered.
	asWritten := s.SourceFormat == settings.Hierarchy || s.Applier == settings.Kpt && root.has(KptfileName)
	if !asWritten && slices.ContainsFunc(known.KustomizationNames, root.has) {
		return pkg, pkg.build(root, allow)
	}
	return pkg, pkg.gather(in.withLoaded(root.manifests(".", true, ignoreState{})), s)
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

func (in *Input) openFiles(s settings.Settings) (*Package, error) {
	pkg := &Package{Partial: in.files[0].Absolute != ""}
	files := slices.DeleteFunc(slices.Clone(in.files), func(f *manifest.File) bool {
		return settings.MatchAny(s.Exclude, f.Name, f.Absolute)
	})
	if s.SourceFormat == settings.Hierarchy {
		for _, file := range files {
			parts := strings.Split(file.Name, "/")
			file.Name = strings.Join(parts[max(slices.IndexFunc(parts, known.IsHierarchyDir), 0):], "/")
		}
	}
	return pkg, pkg.gather(files, s)
}

// gather reads the files that the applier may read, less those that the settings name as references.
func (p *Package) gather(files []*manifest.File, s settings.Settings) error {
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
		return !Reads(s.Applier, f) && !IsKptfile(f) || !f.Handed && slices.ContainsFunc(references, func(reference string) bool {
			// A reference that holds the whole package does not empty it.
			return Within(filepath.ToSlash(f.Absolute), reference) && len(f.Absolute)-len(reference) < len(f.Name)
		})
	})
	var err error
	p.Documents, err = documentsOf(files)
	return err
}

// documentsOf reads the files and cuts them apart.
func documentsOf(files []*manifest.File) (documents []*manifest.Document, err error) {
	if err := load(files); err != nil {
		return nil, err
	}
	for _, file := range files {
		if documents = append(documents, file.Documents()...); len(documents) > manifest.MaxDocuments {
			return nil, fmt.Errorf("%s: %w", file.Path, manifest.ErrTooMany)
		}
	}
	return documents, nil
}

func (p *Package) build(root directory, allow render.Permissions) (err error) {
	p.Documents, p.RenderFailure, err = render.Build(root.path, allow)
	p.Exclude = root.exclude
	if root.has(KptfileName) {
		kptfile := root.file(KptfileName)
		kptfile.Load()
		p.Documents = append(p.Documents, kptfile.Documents()...)
	}
	return err
}

// load reads files in parallel, unless together they are too large.
func load(files []*manifest.File) error {
	var total int64
	for _, file := range files {
		if file.Data != nil {
			total += int64(len(file.Data))
		} else if info, err := os.Stat(file.Absolute); err == nil {
			total += info.Size()
		}
		if total > manifest.MaxBytes {
			return fmt.Errorf("%s: %w", file.Path, manifest.ErrTooLarge)
		}
	}
	return parallel.Each(len(files), func(i int) error {
		files[i].Load()
		return nil
	})
}

// objectsOfKind parses only the documents that have the kind's name in their text.
func objectsOfKind(file *manifest.File, kind string) []*manifest.Object {
	if !bytes.Contains(file.Data, []byte(kind)) {
		return nil
	}
	var objects []*manifest.Object
	for _, document := range file.Documents() {
		if bytes.Contains(document.Data, []byte(kind)) {
			document.Read(manifest.Habits{}, func(object *manifest.Object, _ *tree.Node) {
				if object.Kind == kind {
					objects = append(objects, object)
				}
			})
		}
	}
	return objects
}
