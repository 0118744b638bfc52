package discover

import (
	"context"
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/parallel"
)

// search finds the syncs of one repository. Its paths are absolute, with links resolved.
//
//  1. The survey reads the files as they are written (survey.go).
//  2. Each package, and each loose file that declares a sync, may be an entry point (entries.go).
//     So may a directory that looks like the source of a RootSync (root_source.go).
//  3. The entry points that no other leads to are read (order.go, read.go), and what they
//     declare is followed to the end (follow.go). That builds a tree of syncs (tree.go).
//  4. The entry points that those syncs apply are dropped (coverage.go), and step 3 is repeated with the rest.
//  5. Templates are set aside (templates.go), and what the kustomizations leave out is marked (switched_off.go).
//  6. The files that no sync has read are loose (loose.go).
type search struct {
	*survey
	paths        Paths
	scopes       []*scope
	capabilities capabilities
	// namedAlone holds the packages that other arguments name, which are checked by themselves.
	namedAlone workspace.Scope
	// listed holds the entry points of the fleet setting.
	listed   map[listing]*settings.EntryPoint
	tree     *syncTree
	coverage coverage
	// provisional holds the declarations that were followed while something that they asked for was unknown.
	provisional []*declaration
	// followed holds what the followers share.
	followed memo.Scope
}

// newSearch surveys a repository. It is given each DIR there that may be searched.
func newSearch(ctx context.Context, paths Paths, scopes []*scope) (*search, error) {
	surveyed, err := newSurvey(ctx, paths, scopes)
	if err != nil {
		return nil, err
	}
	return &search{
		survey: surveyed, paths: paths,
		capabilities: capabilities{index: surveyed.index, references: paths.references},
		listed:       map[listing]*settings.EntryPoint{},
		tree:         newSyncTree(),
		coverage:     coverage{referenced: workspace.Scope{}, templates: workspace.Scope{}},
	}, nil
}

func (s *search) addScope(sc *scope) {
	if !slices.ContainsFunc(s.scopes, func(other *scope) bool { return other.named == sc.named }) {
		s.scopes = append(s.scopes, sc)
	}
}

// run reads the entry points from the top down. One that a sync turns out to apply is not read by itself.
func (s *search) run(ctx context.Context) error {
	batch, rest := s.entryPoints()
	for {
		if err := s.readEntries(ctx, batch); err != nil {
			return err
		}
		s.updateCoverage()
		rest = slices.DeleteFunc(rest, s.coverage.includes)
		if len(rest) == 0 {
			return nil
		}
		batch, rest = nextBatch(rest)
	}
}

// readEntries reads entry points, and follows their syncs to the end.
func (s *search) readEntries(ctx context.Context, entries []*entry) error {
	nodes := make([]*node, len(entries))
	for i, e := range entries {
		nodes[i] = &node{entry: e, cluster: s.clusterOf(e), layers: e.layers}
	}
	declarations, err := s.readNodes(ctx, nodes, func(i int) error { return s.readEntry(ctx, nodes[i]) })
	if err != nil {
		return err
	}
	first, later := s.splitSelfApplying(declarations)
	if err := s.follow(ctx, first); err != nil {
		return err
	}
	s.tree.dropAppliedEntries(nodes)
	return s.follow(ctx, slices.DeleteFunc(later, func(d *declaration) bool { return !d.parent.isActive() }))
}

// splitSelfApplying holds back the other declarations of an entry point that declares a sync of itself,
// as after flux bootstrap. If that sync does apply the entry point, they are followed as it applies them.
func (s *search) splitSelfApplying(declarations []*declaration) (first, later []*declaration) {
	selfApplying := map[*declaration]bool{}
	appliesItself := map[*node]bool{}
	for _, d := range declarations {
		e := d.parent.entry
		holdsEntry := func(dir string) bool { return workspace.Within(e.path, dir) }
		if slices.ContainsFunc(s.namedDirs(e.scope, d.object), holdsEntry) {
			selfApplying[d] = true
			appliesItself[d.parent] = true
		}
	}
	return partition(declarations, func(d *declaration) bool { return selfApplying[d] || !appliesItself[d.parent] })
}

// readNodes reads syncs in parallel, adds them to the tree, and returns what they declare.
// read leaves out a node by giving it no Sync.
func (s *search) readNodes(ctx context.Context, nodes []*node, read func(i int) error) ([]*declaration, error) {
	total := len(s.tree.nodes) + len(nodes)
	if err := s.checkSyncLimit(total); err != nil {
		return nil, err
	}
	declared := make([][]*declaration, len(nodes))
	err := parallel.Each(ctx, len(nodes), func(i int) (err error) {
		n := nodes[i]
		if err := read(i); err != nil || n.Sync == nil {
			return err
		}
		n.Cluster = &n.cluster.Cluster
		n.Index = s.index
		n.Declaration.Searched = true
		s.paths.report(n.Sync, total)
		declared[i], err = s.declarationsOf(n)
		return err
	})
	for _, n := range nodes {
		if n.Sync != nil {
			s.tree.add(n)
		}
	}
	return slices.Concat(declared...), err
}

// collect adds the syncs and the loose files to the repository.
func (s *search) collect(ctx context.Context, repository *Repository) error {
	s.setTemplatesAside()
	s.markSwitchedOff()
	for n := range s.tree.active() {
		if n.parent != nil && n.parent.state == superseded {
			n.Declaration.Parent = nil
		}
		if parent := n.Declaration.Parent; parent != nil {
			parent.Children = append(parent.Children, n.Declaration)
		}
		repository.Syncs = append(repository.Syncs, n.Sync)
	}
	if count := s.coverage.unfollowed; count > 0 {
		const format = "syncs that were not followed, since what declares them was not built: %d"
		repository.Notes = append(repository.Notes, fmt.Sprintf(format, count))
	}
	repository.Notes = append(repository.Notes, s.unreadConfigs()...)
	s.noteUnlisted()
	return s.collectLoose(ctx, repository)
}
