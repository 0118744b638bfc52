package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// entry is a package or a loose file that no sync is known to apply yet.
type entry struct {
	path string
	// marker is the file that makes it one: a Kptfile, a kustomization, or the loose file itself.
	marker *manifest.File
	form   form
	scope  *scope
	layers layers
	// nested holds the packages and syncs inside a plain directory, which are no part of it.
	nested pathSet
	// declares is set if it may declare syncs, and leadsTo holds the directories that they name.
	declares bool
	leadsTo  []string
}

// form is what kind of entry point something is.
type form uint8

const (
	// plainDirectory is applied as it is written, less what is nested in it.
	plainDirectory form = iota
	// wholeDirectory has no parts: a chart, a package that kpt applies, or a path that the user gave.
	wholeDirectory
	hierarchy
	kustomization
	looseFile
)

// entryPoints returns those that the fleet lists, and the others below each DIR.
func (s *search) entryPoints() (listed, others []*entry) {
	seen := pathSet{}
	for _, sc := range s.scopes {
		found := s.fleetEntries(sc)
		if listed = append(listed, found...); sc.isChoice {
			continue
		}
		below := s.packagesBelow(sc)
		if below = append(below, s.looseEntries(sc, below)...); len(below)+len(found) == 0 && !s.holdsChart(sc) {
			below = []*entry{{path: sc.named, form: wholeDirectory}}
		}
		for _, e := range below {
			if e.scope, e.layers = sc, sc.layers; e.marker != nil && sc.excludes(e.marker.Absolute) {
				s.coverage.excluded = append(s.coverage.excluded, e)
			} else if !seen[e.path] && !s.named[e.path] && !s.scaffolds.holds(e.path) {
				seen[e.path], others = true, append(others, e)
			}
		}
	}
	slices.SortStableFunc(others, func(a, b *entry) int { return strings.Compare(a.path, b.path) })
	for _, e := range others {
		s.noteDeclarations(e)
	}
	return joinFleet(listed, others)
}

// holdsChart is for library charts, which are neither packages nor manifests.
func (s *search) holdsChart(sc *scope) bool {
	return slices.ContainsFunc(s.index.Below(sc.named), func(f *manifest.File) bool { return filepath.Base(f.Absolute) == helm.MetadataName })
}

// looseEntries returns the files that declare syncs, and that no package holds.
func (s *search) looseEntries(sc *scope, packages []*entry) (entries []*entry) {
	held := pathSet{}
	for _, e := range packages {
		if e.form == hierarchy {
			for _, dir := range []string{known.SystemDir, known.ClusterDir, known.ClusterRegistryDir, known.NamespacesDir} {
				held[filepath.Join(e.path, dir)] = true
			}
		} else if e.form != kustomization {
			held[e.path] = true
		}
	}
	for _, file := range s.index.Below(sc.named) {
		if (slices.ContainsFunc(s.declared[file.Absolute], declaresSync) || s.broken[file.Absolute]) && !held.holds(file.Absolute) && !s.coverage.named[file.Absolute] {
			entries = append(entries, &entry{path: file.Absolute, marker: file, form: looseFile})
		}
	}
	return entries
}

// filesOf returns the files that an entry point may read.
func (s *search) filesOf(e *entry) (files []*manifest.File) {
	switch e.form {
	case looseFile:
		return []*manifest.File{e.marker}
	case kustomization:
		return s.filesReachedFrom(e.path)
	default:
		return slices.DeleteFunc(slices.Clone(s.index.Below(e.path)), func(f *manifest.File) bool { return e.nested.holds(f.Absolute) })
	}
}

// filesReachedFrom returns the files that a build of the directory would read.
func (s *search) filesReachedFrom(dir string) (files []*manifest.File) {
	reached := pathSet{}
	s.index.Reach(dir, reached)
	for path, is := range reached {
		if file := s.index.File(path); file != nil && is {
			files = append(files, file)
		} else if is && s.index.File(filepath.Join(path, helm.MetadataName)) != nil {
			files = append(files, s.index.Below(path)...)
		}
	}
	return files
}

func (s *search) noteDeclarations(e *entry) {
	for _, file := range s.filesOf(e) {
		for _, object := range s.declared[file.Absolute] {
			e.declares, e.leadsTo = true, append(e.leadsTo, s.leadsTo(e.scope, object)...)
		}
		// A chart's templates do not parse.
		e.declares = e.declares || e.form == wholeDirectory && slices.ContainsFunc(followers, func(f follow.Follower) bool { return scan.Mentions(file.Data, f.Kind) })
	}
	for _, dir := range e.leadsTo {
		if e.nested != nil && dir != e.path && workspace.Within(dir, e.path) {
			e.nested[dir] = true
		}
	}
}

// leadsTo returns the directories that an object names, as far as that shows from the object alone.
func (s *search) leadsTo(sc *scope, object *manifest.Object) (dirs []string) {
	for _, named := range followerOf(object).Sources(object) {
		if top, unchecked := s.sources.top(named, object, sc.settings.Sources); unchecked == nil {
			dirs = append(dirs, workspace.RealPath(s.env.Files, filepath.Join(top, named.Path)))
		}
	}
	return dirs
}
