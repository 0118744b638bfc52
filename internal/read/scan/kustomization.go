package scan

import (
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/internal/support/store"
)

// Kustomization is what a kustomization names, as far as that shows without a build.
type Kustomization struct {
	File *manifest.File
	Dir  string
	// Names holds its bases, components and charts, and the files of its resources, patches and generators.
	Names []string
	// IsComponent is set if it cannot be built alone, and IsBroken if it does not parse.
	IsComponent, IsBroken bool
	// IsRefused is set if kustomize refuses it, so that Names may lack some.
	IsRefused bool
}

func (x *Index) readKustomizations() {
	x.kustomizations = map[string]*Kustomization{}
	files := slices.DeleteFunc(slices.Clone(x.files), func(f *manifest.File) bool { return !known.IsKustomization(f.Name) })
	for _, k := range parallel.Map(files, x.readKustomization) {
		if k != nil {
			x.kustomizations[k.Dir] = k
		}
	}
}

// readKustomization returns nil for an object of another tool that was saved under this name.
func (x *Index) readKustomization(file *manifest.File) *Kustomization {
	o := outlines.Get(x.store, file.Data, func() outline { return outlineOf(file.Data) })
	if o.IsForeign {
		return nil
	}
	k := &Kustomization{File: file, Dir: filepath.Dir(file.Absolute), IsComponent: o.IsComponent, IsBroken: o.IsBroken}
	k.IsRefused = o.IsRefused
	for _, path := range o.Paths {
		k.Names = append(k.Names, x.resolve(k.Dir, path))
	}
	return k
}

// outline is what the index needs of a kustomization's text.
type outline struct {
	Paths                                       []string
	IsComponent, IsRefused, IsBroken, IsForeign bool
}

var outlines = store.NewTable[[]byte, outline]("outline of a kustomization").Shared()

func outlineOf(data []byte) outline {
	k, err := kustomize.Decode(data)
	o := outline{Paths: kustomize.Paths(k), IsComponent: k.Kind == types.ComponentKind, IsRefused: err != nil}
	if err != nil {
		root, _, err := tree.Parse(data, tree.YAML11)
		o.IsBroken = err != nil
		o.IsForeign = root.Get("spec").IsSet() && k.APIVersion != "" && !strings.HasPrefix(k.APIVersion, known.KustomizeGroup)
	}
	return o
}

// resolve returns where an entry of a kustomization in dir leads, through any links.
func (x *Index) resolve(dir, entry string) string {
	if !filepath.IsAbs(entry) {
		entry = filepath.Join(dir, entry)
	}
	if x.File(entry) != nil || len(x.Below(entry)) > 0 {
		return entry
	}
	return workspace.RealPath(x.from, entry)
}

// Kustomization returns that of a directory, or nil.
func (x *Index) Kustomization(dir string) *Kustomization { return x.kustomizations[dir] }

// Reach adds to a set all that a build of the directory would read. It passes over what the set already holds.
func (x *Index) Reach(path string, reached map[string]bool) {
	if reached[path] {
		return
	}
	reached[path] = true
	k := x.kustomizations[path]
	if k == nil {
		return
	}
	reached[k.File.Absolute] = true
	for _, next := range k.Names {
		x.Reach(next, reached)
	}
	if k.IsBroken {
		// It may list any file beside it.
		for _, file := range x.Below(path) {
			reached[file.Absolute] = reached[file.Absolute] || filepath.Dir(file.Absolute) == path
		}
	}
}

// Tops returns the kustomizations to build so that each is built at least
// once: those that no other includes, and one of each cycle.
func (x *Index) Tops(all []*Kustomization) (tops []*Kustomization) {
	included, reached := map[string]bool{}, map[string]bool{}
	for _, k := range all {
		for _, path := range k.Names {
			included[path] = true
		}
	}
	outermost := slices.DeleteFunc(slices.Clone(all), func(k *Kustomization) bool { return included[k.Dir] })
	for _, k := range slices.Concat(outermost, all) {
		if !reached[k.Dir] {
			if x.Reach(k.Dir, reached); !k.IsComponent {
				tops = append(tops, k)
			}
		}
	}
	return tops
}
