package discover

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/support/parallel"
)

// search finds the syncs of one repository. Its paths are absolute, with links resolved.
type search struct {
	paths        Paths
	env          render.Env
	root         root
	scopes       []*scope
	index        *scan.Index
	sources      *sources
	capabilities capabilities
	// declared holds the objects that declare syncs, as written, by their file.
	declared map[string][]*manifest.Object
	// broken holds the files that would declare a sync, if they parsed.
	broken pathSet
	// defaulted holds the kinds of which some sync patches every object.
	defaulted map[string]bool
	// declaringCharts holds the directories of the charts whose templates may declare syncs.
	declaringCharts []string
	// scaffolds hold templates of repositories, which are no entry points and no loose files.
	scaffolds pathSet
	// applier is that of the repository's syncs, if they agree.
	applier *applier.Profile
	listed  map[listing]*settings.EntryPoint
	// named holds the packages that other arguments name.
	named pathSet

	// written holds objects as written, by kind and directory.
	written map[schema.GroupKind]map[string][]*manifest.Object

	nodes    []*node
	clusters map[clusterKey]*cluster
	followed map[syncKey]*node
	// unsettled holds the declarations that were followed while something that they asked for was unknown.
	unsettled []*declaration
	coverage  coverage
}

// node is a sync in the tree of those that declare each other.
type node struct {
	*Sync
	// entry is the entry point above the sync, or the sync's own if it has no parent.
	entry   *entry
	parent  *node
	cluster *cluster
	layers  layers
	// dir is empty if the sync has none here.
	dir string
	key syncKey
	// postponed are the declarations of an entry point that wait for the sync that may apply it.
	postponed []*declaration
	// replaced is set on an entry point that one of its own syncs applies, and dropped on a sync that is void with all below it.
	replaced, dropped bool
}

func (n *node) isVoid() bool { return n != nil && (n.dropped || n.parent.isVoid()) }
func (n *node) counts() bool { return !n.replaced && !n.isVoid() }

func newSearch(ctx context.Context, paths Paths, root root) (_ *search, err error) {
	s := &search{
		paths: paths, env: paths.Env, root: root,
		declared: map[string][]*manifest.Object{}, clusters: map[clusterKey]*cluster{}, followed: map[syncKey]*node{},
		written: map[schema.GroupKind]map[string][]*manifest.Object{}, coverage: coverage{named: pathSet{}}, defaulted: map[string]bool{},
		listed: map[listing]*settings.EntryPoint{}, broken: pathSet{},
	}
	if s.index, err = scan.New(ctx, s.env.Files, root.dir, root.show); err != nil {
		return nil, err
	}
	s.sources, s.capabilities.index = newSources(s.env.Files, paths.boundary, root), s.index
	s.scaffolds = scaffoldsIn(s.index)
	if err := s.checkSyncLimit(s.countWritten()); err != nil {
		return nil, err
	}
	appliers := map[*applier.Profile]bool{}
	for _, follower := range followers {
		for _, object := range s.index.Objects(follower.Kind) {
			file := object.Doc.File.Absolute
			s.declared[file], s.applier, appliers[follower.Applier] = append(s.declared[file], object), follower.Applier, true
			s.sources.note(follower.Sources(object))
			s.noteDefaults(object)
		}
		for _, document := range s.index.Documents(follower.Kind) {
			if parsed := s.index.Parse(document); len(parsed.Objects) == 0 && isManifest(parsed) && hasHeader(document.Data, follower.Kind) {
				s.broken[document.File.Absolute] = true
			}
		}
	}
	// Charts tell the applier only where nothing else does, as in a chart of Applications.
	byCharts := len(appliers) == 0
	for _, follower := range followers {
		for _, template := range s.templatesDeclaring(follower.Kind) {
			if s.declaringCharts = append(s.declaringCharts, s.chartOf(template)); byCharts {
				s.applier, appliers[follower.Applier] = follower.Applier, true
			}
		}
	}
	if len(appliers) > 1 {
		s.applier = nil
	}
	return s, nil
}

func (s *search) add(sc *scope) {
	if !slices.ContainsFunc(s.scopes, func(other *scope) bool { return other.named == sc.named }) {
		s.scopes = append(s.scopes, sc)
	}
}

// run reads the entry points from the top down. One that a sync turns out to apply is not read by itself.
func (s *search) run(ctx context.Context) error {
	listed, rest := s.entryPoints()
	for batch := listed; ; batch, rest = s.nextBatch(rest) {
		if err := s.readEntries(ctx, batch); err != nil {
			return err
		}
		s.cover()
		if rest = slices.DeleteFunc(rest, s.coverage.includes); len(rest) == 0 {
			return nil
		}
	}
}

// nextBatch picks the entry points that declare syncs, and that no other's syncs lead to. Those that declare none come last.
func (s *search) nextBatch(entries []*entry) (batch, rest []*entry) {
	// Two for each directory are enough to tell that one is another's.
	leaders := map[string][]*entry{}
	for _, e := range entries {
		for _, dir := range e.leadsTo {
			if len(leaders[dir]) < 2 && !slices.Contains(leaders[dir], e) {
				leaders[dir] = append(leaders[dir], e)
			}
		}
	}
	isLedTo := func(e *entry) bool {
		for dir := range upward(e.path) {
			if slices.ContainsFunc(leaders[dir], func(other *entry) bool { return other != e }) {
				return true
			}
		}
		return false
	}
	for _, isNext := range []func(*entry) bool{
		func(e *entry) bool { return e.declares && !isLedTo(e) },
		func(e *entry) bool { return e.declares },
	} {
		if slices.ContainsFunc(entries, isNext) {
			batch = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !isNext(e) })
			return batch, slices.DeleteFunc(entries, isNext)
		}
	}
	return entries, nil
}

// readEntries reads entry points, and follows their syncs to the end.
func (s *search) readEntries(ctx context.Context, entries []*entry) error {
	nodes := make([]*node, len(entries))
	for i, e := range entries {
		nodes[i] = &node{entry: e, cluster: s.clusterOf(e), layers: e.layers}
	}
	declarations, err := s.readAll(ctx, nodes, func(i int) error { return s.readEntry(ctx, nodes[i]) })
	if err == nil {
		err = s.followAll(ctx, declarations)
	}
	if err != nil {
		return err
	}
	s.retire(nodes)
	var postponed []*declaration
	for _, n := range nodes {
		if n.Sync != nil && n.counts() {
			postponed = append(postponed, n.postponed...)
		}
	}
	return s.followAll(ctx, postponed)
}

// readAll reads syncs in parallel, and returns what they declare. read leaves out a node by giving it no Sync.
func (s *search) readAll(ctx context.Context, nodes []*node, read func(i int) error) ([]*declaration, error) {
	declared, total := make([][]*declaration, len(nodes)), len(s.nodes)+len(nodes)
	if err := s.checkSyncLimit(total); err != nil {
		return nil, err
	}
	err := parallel.Each(ctx, len(nodes), func(i int) (err error) {
		n := nodes[i]
		if err := read(i); err != nil || n.Sync == nil {
			return err
		}
		n.Cluster, n.Index, n.Declaration.Searched = &n.cluster.Cluster, s.index, true
		s.paths.report(n.Sync, total)
		declared[i], err = s.declarationsOf(n)
		return err
	})
	for _, n := range nodes {
		if n.Sync != nil {
			s.nodes, n.cluster.nodes = append(s.nodes, n), append(n.cluster.nodes, n)
		}
	}
	return slices.Concat(declared...), err
}

// collect adds the syncs and the loose files to the repository.
func (s *search) collect(ctx context.Context, repository *Repository) error {
	for _, n := range s.nodes {
		if n.counts() {
			if n.parent != nil && n.parent.replaced {
				n.Declaration.Parent = nil
			}
			repository.Syncs = append(repository.Syncs, n.Sync)
		}
	}
	if hidden := s.coverage.unfollowed; hidden > 0 {
		repository.Notes = append(repository.Notes, fmt.Sprintf("syncs that were not followed, since what declares them was not built: %d", hidden))
	}
	repository.Notes = append(repository.Notes, s.unreadConfigs()...)
	return s.collectLoose(ctx, repository)
}
