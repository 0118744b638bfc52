package discover

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/internal/support/store"
)

// survey is what the files of a repository show as they are written, before anything is built.
// It does not change during a search.
type survey struct {
	env     render.Env
	root    root
	index   *scan.Index
	sources *sources
	// declared holds the objects that declare syncs, by their file.
	declared map[string][]*manifest.Object
	// derived holds the objects among them that a tool makes of a file which is no manifest.
	derived map[string]*manifest.Object
	// broken holds the files that would declare a sync, if they parsed.
	broken workspace.Scope
	// defaulted holds the kinds of which some sync patches every object.
	defaulted map[string]bool
	// declaringCharts holds the directories of the charts whose templates may declare syncs.
	declaringCharts []string
	// scaffolds hold templates of repositories, which are no entry points and no loose files.
	scaffolds workspace.Scope
	// applier is that of the repository's syncs, if they agree.
	applier applier.Name

	applierCounts  func() applierCounts
	objectsByDir   memo.Map[schema.GroupKind, map[string][]*manifest.Object]
	namedSources   memo.Map[*manifest.Object, []follow.Source]
	declaringPaths memo.Map[string, bool]
}

func newSurvey(ctx context.Context, paths Paths, scopes []*scope) (*survey, error) {
	env, root := paths.Env, scopes[0].root
	env = env.WithFiles(withoutIgnored(env.Files, scopes))
	excluded := func(file *manifest.File) bool { return excludedByAll(scopes, file) }
	index, err := scan.New(ctx, env.Files, root.dir, root.show, excluded)
	if err != nil {
		return nil, err
	}
	s := &survey{
		env: env, root: root, index: index, sources: newSources(env.Files, paths.boundary, root),
		declared: map[string][]*manifest.Object{}, broken: workspace.Scope{}, defaulted: map[string]bool{},
	}
	s.derived = map[string]*manifest.Object{}
	s.applierCounts = sync.OnceValue(s.countAppliers)
	s.revealDirectories(scopes)
	s.scaffolds = scaffoldsIn(index)
	if err := s.checkSyncLimit(s.countWritten()); err != nil {
		return nil, err
	}
	// A declaration that is new to the store will have to be rendered.
	if store.From(ctx).HasComputed() {
		render.Workers(ctx).Prepare()
	}
	appliers := s.findDeclarations()
	// Charts show the applier only where nothing else does, as in a chart of Applications.
	if ofCharts := s.findDeclaringCharts(); len(appliers) == 0 {
		appliers = ofCharts
	}
	if len(appliers) == 1 {
		for only := range appliers {
			s.applier = only
		}
	}
	return s, nil
}

// findDeclarations records the objects that declare syncs, and returns their appliers.
func (s *survey) findDeclarations() map[applier.Name]bool {
	appliers := map[applier.Name]bool{}
	for _, follower := range followers() {
		for _, object := range slices.Concat(s.index.Objects(follower.Kind), s.derive(follower)) {
			file := object.Doc.File.Absolute
			s.declared[file] = append(s.declared[file], object)
			s.sources.note(s.sourcesOf(object))
			s.noteDefaults(object)
			appliers[follower.Applier] = true
		}
		for _, document := range s.index.Documents(follower.Kind) {
			if isBrokenManifest(s.index.Parse(document)) && hasHeader(document.Data, follower.Kind) {
				s.broken[document.File.Absolute] = true
			}
		}
	}
	return appliers
}

// derive records and returns the objects of a follower that tools make of other files.
func (s *survey) derive(follower follow.Follower) (objects []*manifest.Object) {
	if follower.FromFile == nil {
		return nil
	}
	files := s.index.Below(s.root.dir)
	for i, object := range parallel.Map(files, follower.FromFile) {
		if file := files[i]; object != nil && !s.index.InHiddenDirectory(file) {
			s.derived[file.Absolute] = object
			objects = append(objects, object)
		}
	}
	return objects
}

// findDeclaringCharts records the charts whose templates may declare syncs, and returns the appliers of those.
func (s *survey) findDeclaringCharts() map[applier.Name]bool {
	appliers := map[applier.Name]bool{}
	for _, follower := range followers() {
		for _, template := range s.templatesDeclaring(follower.Kind) {
			s.declaringCharts = append(s.declaringCharts, s.chartOf(template))
			appliers[follower.Applier] = true
		}
	}
	return appliers
}

// writtenIn returns the objects of a kind in the files of one directory.
func (s *survey) writtenIn(dir string, kind schema.GroupKind) []*manifest.Object {
	return s.objectsByDir.Get(kind, func() map[string][]*manifest.Object {
		byDir := map[string][]*manifest.Object{}
		for _, object := range s.index.Objects(kind) {
			parent := filepath.Dir(object.Doc.File.Absolute)
			byDir[parent] = append(byDir[parent], object)
		}
		return byDir
	})[dir]
}

// sourcesOf returns what an object that declares syncs names as their sources.
func (s *survey) sourcesOf(object *manifest.Object) []follow.Source {
	return s.namedSources.Get(object, func() []follow.Source { return followerOf(object).Sources(object) })
}

// namedDirs returns the directories that an object's syncs apply, as far as that shows from the object alone.
func (s *survey) namedDirs(sc *scope, object *manifest.Object) (dirs []string) {
	for _, named := range s.sourcesOf(object) {
		if top, unchecked := s.sources.top(named, object, sc.settings.Sources); unchecked == nil {
			dirs = append(dirs, workspace.RealPath(s.env.Files, filepath.Join(top, named.Path)))
		}
	}
	return dirs
}

// filesReachedFrom returns the files that a build of the directory would read.
func (s *survey) filesReachedFrom(dir string) (files []*manifest.File) {
	reached := workspace.Scope{}
	s.index.Reach(dir, reached)
	for path, isReached := range reached {
		switch file := s.index.File(path); {
		case !isReached:
		case file != nil:
			files = append(files, file)
		case s.index.File(filepath.Join(path, helm.MetadataName)) != nil:
			files = append(files, s.index.Below(path)...)
		}
	}
	return files
}

// filesOfDir returns the files that a sync of the directory may read.
func (s *survey) filesOfDir(dir string) []*manifest.File {
	if s.index.Kustomization(dir) != nil {
		return s.filesReachedFrom(dir)
	}
	return s.index.Below(dir)
}
