package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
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
	// environment is set on a chart that is read once for each of its environments.
	environment *environment
	// nested holds the packages and syncs inside a plain directory, which are no part of it.
	nested workspace.Scope
	// isRootSource is set on a plain directory that only its content shows to be the source of a RootSync.
	isRootSource bool
	// clusterDir is set for a loose file that shares a cluster with those of a directory above it.
	clusterDir string
	// declares is set if it may declare syncs, and namedDirs holds the directories that they name.
	declares  bool
	namedDirs []string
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
	seen := workspace.Scope{}
	for _, sc := range s.scopes {
		ofFleet := s.fleetEntries(sc)
		listed = append(listed, ofFleet...)
		for _, e := range s.entriesBelow(sc, len(ofFleet) > 0) {
			e.scope, e.layers = sc, sc.layers
			switch {
			case e.marker != nil && sc.excludes(e.marker.Absolute):
				s.coverage.excluded = append(s.coverage.excluded, e)
			case sc.isTestData(e.path):
				sc.testData = append(sc.testData, e.path)
			case !seen[e.path] && !s.namedAlone[e.path] && !s.scaffolds.Has(e.path):
				seen[e.path] = true
				others = append(others, e)
			}
		}
	}
	slices.SortStableFunc(others, func(a, b *entry) int { return strings.Compare(a.path, b.path) })
	for _, e := range others {
		s.noteDeclarations(e)
	}
	s.joinNested(others)
	ofEnvironments, others := s.splitEnvironments(others)
	listed, others = joinFleet(listed, others)
	return append(listed, ofEnvironments...), others
}

// entriesBelow returns the packages below a DIR, and its loose files that declare syncs.
// If there are none, and the fleet lists nothing there, DIR itself is the package.
func (s *search) entriesBelow(sc *scope, hasListed bool) []*entry {
	if sc.filtered {
		return nil
	}
	packages := s.packagesBelow(sc)
	packages = append(packages, s.rootSources(sc, packages)...)
	entries := slices.Concat(packages, s.looseEntries(sc, packages))
	if len(entries) == 0 && !hasListed && !s.holdsChart(sc) {
		return []*entry{{path: sc.named, form: wholeDirectory}}
	}
	return entries
}

// holdsChart is for library charts, which are neither packages nor manifests.
func (s *search) holdsChart(sc *scope) bool {
	return slices.ContainsFunc(s.index.Below(sc.named), func(f *manifest.File) bool {
		return filepath.Base(f.Absolute) == helm.MetadataName
	})
}

// looseEntries returns the files that declare syncs, and that no package holds.
func (s *search) looseEntries(sc *scope, packages []*entry) (entries []*entry) {
	holders := map[string]*entry{}
	for _, e := range packages {
		for _, dir := range e.heldDirs() {
			holders[dir] = e
		}
	}
	isHeld := func(path string) bool {
		for dir := range workspace.Upward(path) {
			if e := holders[dir]; e != nil && (!e.isRootSource || !e.nested.Has(path)) {
				return true
			}
		}
		return false
	}
	for _, file := range s.index.Below(sc.named) {
		path := file.Absolute
		declares := s.broken[path] || slices.ContainsFunc(s.declared[path], declaresSync)
		if declares && !isHeld(path) && !s.coverage.referenced[path] {
			entries = append(entries, &entry{path: path, marker: file, form: looseFile})
		}
	}
	return entries
}

// heldDirs returns the directories in which every file belongs to the package.
func (e *entry) heldDirs() (dirs []string) {
	switch e.form {
	case kustomization:
		return nil
	case hierarchy:
		for _, dir := range []string{known.SystemDir, known.ClusterDir, known.ClusterRegistryDir, known.NamespacesDir} {
			dirs = append(dirs, filepath.Join(e.path, dir))
		}
		return dirs
	default:
		return []string{e.path}
	}
}

// filesOf returns the files that an entry point may read.
func (s *survey) filesOf(e *entry) []*manifest.File {
	switch e.form {
	case looseFile:
		return []*manifest.File{e.marker}
	case kustomization:
		return s.filesReachedFrom(e.path)
	default:
		files := slices.Clone(s.index.Below(e.path))
		return slices.DeleteFunc(files, func(f *manifest.File) bool { return e.nested.Has(f.Absolute) })
	}
}

// noteDeclarations fills in what the files of an entry point declare.
func (s *survey) noteDeclarations(e *entry) {
	for _, file := range s.filesOf(e) {
		for _, object := range s.declared[file.Absolute] {
			e.declares = true
			e.namedDirs = append(e.namedDirs, s.namedDirs(e.scope, object)...)
		}
		// A chart's templates do not parse.
		if e.form == wholeDirectory && !e.declares {
			e.declares = s.mentionsDeclaringKind(file)
		}
	}
	for _, dir := range e.namedDirs {
		if e.nested != nil && dir != e.path && workspace.Within(dir, e.path) {
			e.nested[dir] = true
		}
	}
}

func (s *survey) mentionsDeclaringKind(file *manifest.File) bool {
	return slices.ContainsFunc(followers(), func(f follow.Follower) bool { return s.index.Mentions(file, f.Kind) })
}
