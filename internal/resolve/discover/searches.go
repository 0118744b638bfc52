package discover

import (
	"context"
	"slices"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
)

// searchAll adds to the repository the packages that were named by themselves,
// and what a search of each DIR finds. A package that is both is checked once.
func (p Paths) searchAll(ctx context.Context, dirs []string, named []*Sync, repository *Repository) error {
	// The scope of a named package, if that may turn out to be a repository.
	candidates := map[*Sync]*scope{}
	scopes := make([]*scope, len(dirs))
	for i, dir := range dirs {
		sc, err := p.newScope(ctx, dir)
		if err != nil {
			return err
		}
		scopes[i] = sc
	}
	for _, sync := range named {
		if sync.ByDefault && sync.Package.Dir != "" && slices.ContainsFunc(sync.objects(), marksRepository) {
			sc, err := p.newScope(ctx, sync.Package.Dir)
			if err != nil {
				return err
			}
			candidates[sync] = sc
			scopes = append(scopes, sc)
		}
	}
	all, err := p.newSearches(ctx, scopes)
	if err != nil {
		return err
	}
	for _, sc := range scopes[:len(dirs)] {
		all.of(sc).addScope(sc)
	}
	for _, sync := range named {
		if sc := candidates[sync]; sc != nil && all.of(sc).isRepository(sc) {
			all.of(sc).addScope(sc)
		} else {
			repository.Syncs = append(repository.Syncs, sync)
		}
	}
	return all.run(ctx, repository)
}

// searches has one search for each repository that the arguments lead into.
type searches []*search

func (p Paths) newSearches(ctx context.Context, scopes []*scope) (all searches, err error) {
	for len(scopes) > 0 {
		top := scopes[0].dir
		var together []*scope
		together, scopes = partition(scopes, func(sc *scope) bool { return sc.dir == top })
		s, err := newSearch(ctx, p, together)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

func (all searches) of(sc *scope) *search {
	return all[slices.IndexFunc(all, func(s *search) bool { return s.root.dir == sc.dir })]
}

// isRepository reports whether a directory holds syncs of Flux or Argo CD that lead into it.
// It is then searched, even if it was named as a package.
func (s *survey) isRepository(sc *scope) bool {
	isInside := func(dir string) bool { return workspace.Within(dir, sc.named) }
	for _, file := range s.index.Below(sc.named) {
		for _, object := range s.declared[file.Absolute] {
			if marksRepository(object) && slices.ContainsFunc(s.namedDirs(sc, object), isInside) {
				return true
			}
		}
	}
	return false
}

// marksRepository is false for a RootSync, since Config Sync takes a directory of those for one source.
func marksRepository(object *manifest.Object) bool {
	follower := followerOf(object)
	return follower != nil && !follower.StaysInPackage
}

func (all searches) run(ctx context.Context, repository *Repository) error {
	named := workspace.Scope{}
	for _, sync := range repository.Syncs {
		if sync.Package.Dir != "" {
			named[workspace.RealPath(repository.Files, sync.Package.Dir)] = true
		}
	}
	for _, s := range all {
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
