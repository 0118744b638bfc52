package discover

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// packagesBelow returns each outermost kpt package, hierarchy and chart, each
// kustomization that no other includes, and each directory with a Knvet object.
func (s *search) packagesBelow(sc *scope) []*entry {
	files := slices.DeleteFunc(slices.Clone(s.index.Below(sc.named)), func(f *manifest.File) bool {
		return strings.Contains(filepath.ToSlash(f.Absolute[len(sc.named):]), "/.")
	})
	whole, kpt := s.markedDirectories(sc, files)
	isInside := func(dir string, outer map[string]*entry) bool {
		for above := range upward(dir) {
			if outer[above] != nil {
				return true
			}
		}
		return false
	}
	var kustomizations []*scan.Kustomization
	for _, file := range files {
		if k := s.index.Kustomization(filepath.Dir(file.Absolute)); k != nil && k.File == file && !isInside(filepath.Dir(k.Dir), whole) {
			kustomizations = append(kustomizations, k)
			s.index.Reach(k.Dir, s.coverage.named)
		}
	}
	// What a kustomization builds or includes is no package by another sign.
	packages := map[string]*entry{}
	for _, e := range slices.Concat(slices.Collect(maps.Values(whole)), slices.Collect(maps.Values(kpt))) {
		outermost := !isInside(filepath.Dir(e.path), whole) && (e.form != plainDirectory || !isInside(filepath.Dir(e.path), kpt))
		if outermost && !s.coverage.named[e.path] && packages[e.path] == nil {
			packages[e.path] = e
		}
	}
	for _, top := range s.index.Tops(kustomizations) {
		packages[top.Dir] = &entry{path: top.Dir, marker: top.File, form: kustomization}
	}
	for _, config := range s.index.Objects(known.Knvet) {
		file := config.Doc.File
		dir := filepath.Dir(file.Absolute)
		isOwn := filepath.Base(file.Name) != ConfigName && !s.coverage.named[file.Absolute] && !s.coverage.named[dir]
		if isOwn && workspace.Within(dir, sc.named) && !isInside(dir, whole) && !isInside(dir, kpt) {
			packages[dir] = &entry{path: dir, marker: file}
		}
	}
	setNestedAside(packages, kustomizations)
	return slices.Collect(maps.Values(packages))
}

// markedDirectories returns those that are read whole, and those that have a Kptfile.
func (s *search) markedDirectories(sc *scope, files []*manifest.File) (whole, kpt map[string]*entry) {
	whole, kpt = map[string]*entry{}, map[string]*entry{}
	for _, file := range files {
		switch dir := filepath.Dir(file.Absolute); {
		case file.IsKptfile() && s.isForKpt(sc, dir):
			whole[dir] = &entry{path: dir, marker: file, form: wholeDirectory}
		case file.IsKptfile():
			kpt[dir] = &entry{path: dir, marker: file}
		case filepath.Base(file.Absolute) == helm.MetadataName:
			whole[dir] = &entry{path: dir, marker: file, form: wholeDirectory}
			s.coverage.named[dir] = s.coverage.named[dir] || isLibraryChart(file)
			for _, part := range s.index.Below(dir) {
				s.coverage.named[part.Absolute] = true
			}
		default:
			if top, found := hierarchyOf(file, sc.named); found {
				whole[top] = &entry{path: top, marker: file, form: hierarchy}
			}
		}
	}
	return whole, kpt
}

// isForKpt reports whether the settings name kpt as the applier of a directory. It builds no kustomization.
func (s *search) isForKpt(sc *scope, dir string) bool {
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
	return set.Applier != nil && set.Applier.ReadsKptfile
}

// setNestedAside takes the packages and kustomizations inside each plain directory out of it.
func setNestedAside(packages map[string]*entry, kustomizations []*scan.Kustomization) {
	inner := slices.Collect(maps.Keys(packages))
	for _, k := range kustomizations {
		inner = append(inner, k.Dir)
		inner = append(inner, k.Names...)
	}
	for _, e := range packages {
		if e.form == plainDirectory {
			e.nested = pathSet{}
		}
	}
	for _, path := range inner {
		for above := range upward(filepath.Dir(path)) {
			if e := packages[above]; e != nil && e.nested != nil {
				e.nested[path] = true
			}
		}
	}
}

func isLibraryChart(file *manifest.File) bool {
	chart, _, _ := tree.Parse(file.Data, tree.YAML11)
	return chart.Get("type").Str() == "library"
}

// hierarchyOf returns the top of the hierarchy, at or below a directory, whose Repo the file holds.
func hierarchyOf(file *manifest.File, within string) (string, bool) {
	for dir := range upward(filepath.Dir(file.Absolute)) {
		if dir == within {
			break
		}
		if filepath.Base(dir) == known.SystemDir {
			return filepath.Dir(dir), slices.ContainsFunc(file.Documents(), func(d *manifest.Document) bool {
				return bytes.Contains(d.Data, []byte(known.Repo.Kind)) && source.HoldsRepo(d.Parse(applier.ConfigSync.Parse))
			})
		}
	}
	return "", false
}
