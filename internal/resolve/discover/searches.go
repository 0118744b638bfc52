package discover

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// searches has one search for each repository that the arguments lead into.
type searches struct {
	paths Paths
	list  []*search
}

// scope is the DIR of one DIR/... argument.
type scope struct {
	root
	layers layers
	// settings are those of a package with no config of its own.
	settings settings.Settings
	// fleet holds the clusters to check. isChoice is set if the clusters setting has left out all else.
	fleet    []*settings.FleetCluster
	isChoice bool
}

func (sc *scope) excludes(path string) bool {
	if len(sc.settings.Exclude) == 0 {
		return false
	}
	name, _ := filepath.Rel(sc.named, path)
	return source.MatchAny(sc.settings.Exclude, filepath.ToSlash(name), path)
}

// add has dir searched.
func (all *searches) add(ctx context.Context, dir string) error {
	s, sc, err := all.prepare(ctx, dir)
	if err == nil {
		s.add(sc)
	}
	return err
}

func (all *searches) prepare(ctx context.Context, dir string) (_ *search, _ *scope, err error) {
	sc := &scope{root: rootOf(all.paths.Env.Files, dir)}
	if sc.layers, err = all.paths.layersAt(ctx, sc.root, dir); err != nil {
		return nil, nil, err
	}
	if sc.settings, err = sc.layers.settings(nil); err != nil {
		return nil, nil, err
	}
	if sc.fleet, sc.isChoice, err = sc.layers.fleet(); err != nil {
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
	// Config Sync itself takes a directory of RootSyncs for one source.
	isForeign := func(f *follow.Follower) bool { return f != nil && !f.Applier.ValidatesSource }
	if !named.ByDefault || named.Package.Dir == "" || !slices.ContainsFunc(named.objects(), func(o *manifest.Object) bool { return isForeign(followerOf(o)) }) {
		return false, nil
	}
	s, sc, err := all.prepare(ctx, named.Package.Dir)
	if err != nil {
		return false, err
	}
	for _, file := range s.index.Below(sc.named) {
		for _, object := range s.declared[file.Absolute] {
			if isForeign(followerOf(object)) && slices.ContainsFunc(s.leadsTo(sc, object), func(dir string) bool { return workspace.Within(dir, sc.named) }) {
				s.add(sc)
				return true, nil
			}
		}
	}
	return false, nil
}

// run adds what the searches find to the repository. A package that was also named by itself is checked once.
func (all *searches) run(ctx context.Context, repository *Repository) error {
	named := pathSet{}
	for _, sync := range repository.Syncs {
		named[workspace.RealPath(repository.Files, sync.Package.Dir)] = sync.Package.Dir != ""
	}
	for _, s := range all.list {
		s.named = named
		if err := s.run(ctx); err != nil {
			return err
		}
		if err := s.collect(ctx, repository); err != nil {
			return err
		}
	}
	return nil
}
