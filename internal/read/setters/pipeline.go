package setters

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// function is one entry of a pipeline that runs in memory.
type function struct {
	// name is that of its image, and dir is its package.
	name, dir string
	// entry is where the Kptfile lists it.
	entry manifest.Site
	// object is its config. It is nil if that could not be read.
	object *manifest.Object
	// files holds the compiled resourceFileRegexp of its selectors. One that does not compile is nil.
	files map[string]*regexp.Regexp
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
	// byDir holds the apply-setters functions, and mutatorsByDir the others that run in memory.
	byDir, mutatorsByDir map[string][]*function
	// incomplete is set if some mutator does not.
	incomplete bool
	// topDown is set if a package is rendered before its subpackages, whose setters then win.
	topDown bool
}

func readPipelines(files workspace.FS, documents []*manifest.Document) pipelines {
	p := pipelines{byDir: map[string][]*function{}, mutatorsByDir: map[string][]*function{}}
	for _, document := range documents {
		if !document.File.IsKptfile() || document.File.KrmIgnored || len(document.Objects) != 1 || !document.Objects[0].Is(known.Kptfile) {
			continue
		}
		kptfile, dir := document.Objects[0], document.File.Dir()
		if order, _ := kptfile.Annotation("kpt.dev/bfs-rendering"); dir == "." {
			p.topDown = order == "true"
		}
		for _, entry := range kptfile.Tree().Get("pipeline", "mutators").Items() {
			switch {
			case isApplySetters(&entry):
				p.byDir[dir] = append(p.byDir[dir], readFunction(files, document, &entry, documents))
			case isMutator(&entry):
				p.mutatorsByDir[dir] = append(p.mutatorsByDir[dir], readFunction(files, document, &entry, documents))
			default:
				p.incomplete = true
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

// imageOf returns the name of a function's image without its registry, and its tag.
func imageOf(entry *tree.Node) (name, tag string) {
	image, _, _ := strings.Cut(entry.Get("image").Str(), "@")
	name, tag, _ = strings.Cut(path.Base(image), ":")
	return name, cmp.Or(entry.Get("tag").Str(), tag)
}

// isApplySetters takes the image from any registry, at any version.
func isApplySetters(entry *tree.Node) bool {
	name, _ := imageOf(entry)
	return name == "apply-setters"
}

// earlySetNamespace matches the tags of set-namespace that work otherwise than today's.
var earlySetNamespace = regexp.MustCompile(`^v?0\.[0-3]($|\.)`)

// isMutator reports whether an entry is another of the catalogue's functions that run in memory, without a condition.
func isMutator(entry *tree.Node) bool {
	name, tag := imageOf(entry)
	isEarly := name == setNamespaceImage && earlySetNamespace.MatchString(tag)
	return mutators[name] != nil && !isEarly && !entry.Get("when").IsSet()
}

// HasOtherMutators reports whether a Kptfile has a mutator that the renderer does not run.
func HasOtherMutators(kptfile *manifest.Object) bool {
	return slices.ContainsFunc(kptfile.Get("pipeline", "mutators").Items(), func(entry tree.Node) bool {
		return !isApplySetters(&entry) && !isMutator(&entry)
	})
}

// ValidatorConfig returns the config that a Kptfile gives the validator
// whose program or image starts with a name, or nil. beside are the files at the top of its package.
func ValidatorConfig(
	files workspace.FS, kptfile *manifest.File, beside []*manifest.File, name string,
) *manifest.Object {
	if !bytes.Contains(kptfile.Data, []byte(name)) {
		return nil
	}
	options := manifest.ParseOptions{Dialect: tree.YAML12}
	for _, object := range kptfile.Objects(options) {
		for _, entry := range object.Get("pipeline", "validators").Items() {
			program, _, _ := strings.Cut(entry.Get("exec").Str()+entry.Get("image").Str(), " ")
			if !strings.HasPrefix(path.Base(program), name) {
				continue
			}
			var documents []*manifest.Document
			for i := 0; entry.Get("configRef").IsSet() && i < len(beside); i++ {
				for _, candidate := range beside[i].Objects(options) {
					documents = append(documents, candidate.Doc)
				}
			}
			return configOf(files, object.Doc, &entry, documents)
		}
	}
	return nil
}

func readFunction(
	files workspace.FS, kptfile *manifest.Document, entry *tree.Node, documents []*manifest.Document,
) *function {
	f := &function{
		dir: kptfile.File.Dir(), entry: manifest.Site{Doc: kptfile, At: entry.Start},
		object: configOf(files, kptfile, entry, documents), config: kptfile,
		setters: map[string]*tree.Node{}, files: map[string]*regexp.Regexp{},
		selectors: entry.Get("selectors").Items(), exclude: entry.Get("exclude").Items(),
	}
	f.name, _ = imageOf(entry)
	for _, selector := range slices.Concat(f.selectors, f.exclude) {
		pattern := selector.Get("resourceFileRegexp").Str()
		// One that does not compile is a fault of the Kptfile.
		f.files[pattern], _ = regexp.Compile(pattern)
	}
	data := entry.Get("configMap")
	if entry.Get("configPath").Str() != "" || entry.Get("configRef").IsSet() {
		f.config, data = nil, nil
		if f.object != nil {
			f.config, data = f.object.Doc, f.object.Tree().Get("data")
		}
	}
	for i := range data.Fields() {
		f.setters[data.Children[i].Key] = &data.Children[i]
	}
	return f
}

// configOf returns the object that kpt hands a function, or nil.
func configOf(
	files workspace.FS, kptfile *manifest.Document, entry *tree.Node, documents []*manifest.Document,
) *manifest.Object {
	if name := entry.Get("configPath").Str(); name != "" {
		return readConfig(files, kptfile.File, name)
	}
	if ref := entry.Get("configRef"); ref.IsSet() {
		for _, object := range manifest.Objects(documents) {
			if workspace.Within(object.Doc.File.Dir(), kptfile.File.Dir()) && selects(ref, object) {
				return object
			}
		}
		return nil
	}
	inline := entry.Get("configMap")
	if len(inline.Fields()) == 0 {
		return nil
	}
	data := map[string]any{}
	for _, field := range inline.Fields() {
		data[field.Key] = field.Text
	}
	content := map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": data}
	return manifest.Derive(kptfile.File, content, func(at diag.Path) manifest.Site {
		node := inline
		if len(at) > 1 {
			node = cmp.Or(inline.At(at[1:]), inline)
		}
		return manifest.Site{Doc: kptfile, At: node.Start}
	})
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
	name := strings.TrimPrefix(object.Doc.File.Name, f.dir+"/")
	matches := func(selector tree.Node) bool {
		files := f.files[selector.Get("resourceFileRegexp").Str()]
		return selects(&selector, object) && files != nil && files.MatchString(name)
	}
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
