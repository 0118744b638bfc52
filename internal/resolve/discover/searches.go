package discover

import (
	"context"
	"slices"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
)

// searches has one search for each repository that the arguments lead into.
type searches struct {
	paths Paths
	list  []*search
}

// add has dir searched.
func (all *searches) add(ctx context.Context, dir string) error {
	s, sc, err := all.prepare(ctx, dir)
	if err == nil {
		s.addScope(sc)
	}
	return err
}

// prepare returns the scope of a directory, and the search of its repository.
func (all *searches) prepare(ctx context.Context, dir string) (*search, *scope, error) {
	sc, err := all.paths.newScope(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	if i := slices.IndexFunc(all.list, func(s *search) bool { return s.root.dir == sc.dir }); i >= 0 {
		return all.list[i], sc, nil
	}
	s, err := newSearch(ctx, all.paths, sc.root)
	all.list = append(all.list, s)
	return s, sc, err
}

// addIfRepository has a directory that was named by itself searched after all,
// if nothing names its applier and it holds syncs of Flux or Argo CD that lead into it.
func (all *searches) addIfRepository(ctx context.Context, named *Sync) (bool, error) {
	if !named.ByDefault || named.Package.Dir == "" || !slices.ContainsFunc(named.objects(), marksRepository) {
		return false, nil
	}
	s, sc, err := all.prepare(ctx, named.Package.Dir)
	if err != nil {
		return false, err
	}
	isInside := func(dir string) bool { return workspace.Within(dir, sc.named) }
	for _, file := range s.index.Below(sc.named) {
		for _, object := range s.declared[file.Absolute] {
			if marksRepository(object) && slices.ContainsFunc(s.namedDirs(sc, object), isInside) {
				s.addScope(sc)
				return true, nil
			}
		}
	}
	return false, nil
}

// marksRepository is false for a RootSync, since Config Sync takes a directory of those for one source.
func marksRepository(object *manifest.Object) bool {
	follower := followerOf(object)
	return follower != nil && !follower.StaysInPackage
}

// run adds what the searches find to the repository. A package that was also named by itself is checked once.
func (all *searches) run(ctx context.Context, repository *Repository) error {
	named := pathSet{}
	for _, sync := range repository.Syncs {
		if sync.Package.Dir != "" {
			named[workspace.RealPath(repository.Files, sync.Package.Dir)] = true
		}
	}
	for _, s := range all.list {
		s.namedAlone = named
		if err := s.run(ctx); err != nil {
			return err
		}
		if err := s.collect(ctx, repository); err != nil {
			return err
		}
	}
	return nil
}
