package setters

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// function is one apply-setters entry of a pipeline.
type function struct {
	// config is the document that holds the setters. It is nil if that could not be read.
	config  *manifest.Document
	setters map[string]*tree.Node
	// selectors and exclude narrow the objects that it gets.
	selectors, exclude []tree.Node
	// feedsSecret is set once it has filled in a Secret's value.
	feedsSecret bool
}

// pipelines holds the functions of a package and its subpackages.
type pipelines struct {
	byDir map[string][]*function
	// topDown is set if a package is rendered before its subpackages, whose setters then win.
	topDown bool
}

func readPipelines(files workspace.FS, documents []*manifest.Document) pipelines {
	p := pipelines{byDir: map[string][]*function{}}
	for _, document := range documents {
		if !document.File.IsKptfile() || document.File.KrmIgnored || len(document.Objects) != 1 || !document.Objects[0].Is(known.Kptfile) {
			continue
		}
		kptfile, dir := document.Objects[0], document.File.Dir()
		if order, _ := kptfile.Annotation("kpt.dev/bfs-rendering"); dir == "." {
			p.topDown = order == "true"
		}
		for _, entry := range kptfile.Tree().Get("pipeline", "mutators").Items() {
			if isApplySetters(&entry) {
				p.byDir[dir] = append(p.byDir[dir], readFunction(files, document, &entry))
			}
		}
	}
	return p
}

// reaching returns the functions that get the files of a directory, in the order that they run.
func (p pipelines) reaching(dir string) []*function {
	packages := [][]*function{p.byDir[dir]}
	for dir != path.Dir(dir) {
		dir = path.Dir(dir)
		packages = append(packages, p.byDir[dir])
	}
	if p.topDown {
		slices.Reverse(packages)
	}
	return slices.Concat(packages...)
}

// isApplySetters takes the image from any registry, at any version.
func isApplySetters(entry *tree.Node) bool {
	image, _, _ := strings.Cut(entry.Get("image").Str(), "@")
	name, _, _ := strings.Cut(path.Base(image), ":")
	return name == "apply-setters"
}

// HasOtherMutators reports whether a Kptfile has a mutator that the renderer does not run.
func HasOtherMutators(kptfile *manifest.Object) bool {
	return slices.ContainsFunc(kptfile.Tree().Get("pipeline", "mutators").Items(), func(entry tree.Node) bool { return !isApplySetters(&entry) })
}

func readFunction(files workspace.FS, kptfile *manifest.Document, entry *tree.Node) *function {
	f := &function{
		config: kptfile, setters: map[string]*tree.Node{},
		selectors: entry.Get("selectors").Items(), exclude: entry.Get("exclude").Items(),
	}
	data := entry.Get("configMap")
	if name := entry.Get("configPath").Str(); name != "" {
		f.config = nil
		if config := readConfig(files, kptfile.File, name); config != nil {
			f.config, data = config.Doc, config.Tree().Get("data")
		}
	}
	for i := range data.Fields() {
		f.setters[data.Children[i].Key] = &data.Children[i]
	}
	return f
}

// readConfig returns the object at a configPath, or nil. kpt takes none from outside the package.
func readConfig(files workspace.FS, kptfile *manifest.File, name string) *manifest.Object {
	dir := filepath.Dir(kptfile.Absolute)
	file := &manifest.File{Name: path.Join(kptfile.Dir(), name), Path: path.Join(path.Dir(kptfile.Path), name), Absolute: filepath.Join(dir, name)}
	if !filepath.IsLocal(name) {
		return nil
	}
	file.Load(files)
	if objects := file.Objects(manifest.ParseOptions{Dialect: tree.YAML12}); len(objects) > 0 {
		return objects[0]
	}
	return nil
}

func (f *function) gets(object *manifest.Object) bool {
	matches := func(selector tree.Node) bool { return selects(&selector, object) }
	return (len(f.selectors) == 0 || slices.ContainsFunc(f.selectors, matches)) &&
		!slices.ContainsFunc(f.exclude, func(selector tree.Node) bool { return len(selector.Fields()) > 0 && matches(selector) })
}

func selects(selector *tree.Node, o *manifest.Object) bool {
	for key, value := range map[string]string{"apiVersion": o.APIVersion, "kind": o.Kind, "name": o.Name, "namespace": o.Namespace} {
		if wanted := selector.Get(key).Str(); wanted != "" && wanted != value {
			return false
		}
	}
	for _, key := range []string{"labels", "annotations"} {
		for _, wanted := range selector.Get(key).Fields() {
			if written := o.Metadata.Get(key, wanted.Key); written == nil || written.Text != wanted.Text {
				return false
			}
		}
	}
	return true
}
