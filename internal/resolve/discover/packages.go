package discover

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// packageSet holds packages by their directory.
type packageSet map[string]*entry

// holds reports whether a package is at the directory or above it.
func (p packageSet) holds(dir string) bool {
	for above := range workspace.Upward(dir) {
		if p[above] != nil {
			return true
		}
	}
	return false
}

// packagesBelow returns each outermost kpt package, hierarchy and chart, each
// kustomization that no other includes, and each directory with a Knvet object.
func (s *search) packagesBelow(sc *scope) []*entry {
	files := slices.DeleteFunc(slices.Clone(s.index.Below(sc.named)), s.index.IsHidden)
	whole, kpt := s.markedDirectories(sc, files)
	kustomizations := s.kustomizationsAmong(files, whole)
	for _, k := range kustomizations {
		s.index.Reach(k.Dir, s.coverage.referenced)
	}

	packages := packageSet{}
	for dir, e := range kpt {
		if !kpt.holds(filepath.Dir(dir)) {
			packages[dir] = e
		}
	}
	maps.Copy(packages, whole)
	// What a kustomization builds or includes is no package by another sign.
	maps.DeleteFunc(packages, func(dir string, _ *entry) bool {
		return whole.holds(filepath.Dir(dir)) || s.coverage.referenced[dir]
	})
	for _, top := range s.index.Tops(kustomizations) {
		packages[top.Dir] = &entry{path: top.Dir, marker: top.File, form: kustomization}
	}
	for _, file := range s.packageConfigs(sc) {
		if dir := filepath.Dir(file.Absolute); !whole.holds(dir) && !kpt.holds(dir) {
			packages[dir] = &entry{path: dir, marker: file}
		}
	}
	setNestedAside(packages, kustomizations)
	return slices.Collect(maps.Values(packages))
}

// kustomizationsAmong leaves out those inside a package that is read whole.
func (s *survey) kustomizationsAmong(files []*manifest.File, whole packageSet) (found []*scan.Kustomization) {
	for _, file := range files {
		k := s.index.Kustomization(filepath.Dir(file.Absolute))
		if k != nil && k.File == file && !whole.holds(filepath.Dir(k.Dir)) {
			found = append(found, k)
		}
	}
	return found
}

// packageConfigs returns the files below a DIR whose Knvet object makes a package of their directory.
func (s *search) packageConfigs(sc *scope) (files []*manifest.File) {
	for _, config := range s.index.Objects(known.Knvet) {
		file := config.Doc.File
		dir := filepath.Dir(file.Absolute)
		isReferenced := s.coverage.referenced[file.Absolute] || s.coverage.referenced[dir]
		if filepath.Base(file.Name) != ConfigName && !isReferenced && workspace.Within(dir, sc.named) {
			files = append(files, file)
		}
	}
	return files
}

// markedDirectories returns those that are read whole, and the others that have a Kptfile.
func (s *search) markedDirectories(sc *scope, files []*manifest.File) (whole, kpt packageSet) {
	whole, kpt = packageSet{}, packageSet{}
	for _, file := range files {
		switch dir := filepath.Dir(file.Absolute); {
		case file.IsKptfile() && s.isForKpt(sc, dir):
			whole[dir] = &entry{path: dir, marker: file, form: wholeDirectory}
		case file.IsKptfile():
			kpt[dir] = &entry{path: dir, marker: file}
		case filepath.Base(file.Absolute) == helm.MetadataName:
			whole[dir] = &entry{path: dir, marker: file, form: wholeDirectory}
			s.coverChart(file)
		default:
			if top, found := hierarchyOf(file, sc.named); found {
				whole[top] = &entry{path: top, marker: file, form: hierarchy}
			}
		}
	}
	return whole, kpt
}

// coverChart keeps the files of a chart from being loose, and a library chart from being a package.
func (s *search) coverChart(metadata *manifest.File) {
	dir := filepath.Dir(metadata.Absolute)
	if s.index.Tree(metadata).Get("type").Str() == "library" {
		s.coverage.referenced[dir] = true
	}
	for _, part := range s.index.Below(dir) {
		s.coverage.referenced[part.Absolute] = true
	}
}

// isForKpt reports whether the settings name kpt as the applier of a directory. It builds no kustomization.
func (s *survey) isForKpt(sc *scope, dir string) bool {
	var own *settings.Config
	for _, file := range s.index.Below(dir) {
		if filepath.Dir(file.Absolute) == dir && !sc.layers.replaced {
			for _, object := range source.ObjectsOfKind(file, known.Knvet.Kind) {
				own = new(settings.ConfigOf(object))
			}
		}
	}
	// A fault in the config shows when the package is read.
	set, _ := sc.layers.settings(own)
	return set.Applier == applier.Kpt
}

// setNestedAside takes the packages and kustomizations inside each plain directory out of it.
func setNestedAside(packages packageSet, kustomizations []*scan.Kustomization) {
	inner := slices.Collect(maps.Keys(packages))
	for _, k := range kustomizations {
		inner = append(inner, k.Dir)
		inner = append(inner, k.Names...)
	}
	for _, e := range packages {
		if e.form == plainDirectory {
			e.nested = workspace.Scope{}
		}
	}
	for _, path := range inner {
		for above := range workspace.Upward(filepath.Dir(path)) {
			if e := packages[above]; e != nil && e.nested != nil {
				e.nested[path] = true
			}
		}
	}
}

// hierarchyOf returns the top of the hierarchy, at or below a directory, whose Repo the file holds.
func hierarchyOf(file *manifest.File, within string) (string, bool) {
	for dir := range workspace.Upward(filepath.Dir(file.Absolute)) {
		if dir == within {
			break
		}
		if filepath.Base(dir) == known.SystemDir {
			return filepath.Dir(dir), slices.ContainsFunc(file.Documents(), func(d *manifest.Document) bool {
				return bytes.Contains(d.Data, []byte(known.Repo.Kind)) &&
					source.HoldsRepo(d.Parse(target.InferApplier(nil).Applier.Parse))
			})
		}
	}
	return "", false
}
