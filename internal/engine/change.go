package engine

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/revision"
	"github.com/knvet/knvet/internal/report/compare"
	"github.com/knvet/knvet/internal/resolve/change"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Comparison is a run that takes a base revision to be what the clusters have.
type Comparison struct {
	Base *revision.Revision
	// OnlyNew hides the findings that the base has too.
	OnlyNew bool
}

// Run is Run for a change: the base is checked first, and the head as an update of it.
func (c Comparison) Run(ctx context.Context, paths discover.Paths) (result *diag.Result, err error) {
	err = parallel.Guard(func() error {
		result, err = c.run(ctx, paths, &validate.Server{})
		return err
	})
	return result, err
}

func (c Comparison) run(ctx context.Context, paths discover.Paths, server *validate.Server) (*diag.Result, error) {
	sides, err := change.Read(ctx, paths, c.Base)
	if err != nil {
		return nil, err
	}
	base, head := newChecker(server), newChecker(server)
	before, err := base.checkAll(ctx, sides.Base)
	if err != nil {
		sides.DropBase(err)
		before = nil
	}
	refused := map[*target.Object]bool{}
	for _, o := range before {
		for _, object := range o.refused {
			refused[object] = true
		}
	}
	removed, err := sides.Link(refused)
	if err != nil {
		return nil, err
	}
	after, err := head.checkAll(ctx, slices.Concat(sides.Head, removed))
	if err != nil {
		return nil, err
	}
	unused := []compare.Sync{{Head: head.ignores.Unused(), Base: base.ignores.Unused()}}
	result := combine(after, unused[0].Head, sides.Repository)
	if c.OnlyNew {
		moved := compare.Moved{}
		for _, path := range c.Base.Changed() {
			moved[filepath.Base(path)] = true
		}
		moved.KeepNew(unused)
		all := len(result.Findings)
		result = combine(onlyNew(after, before, sides, moved), unused[0].Head, sides.Repository)
		result.Summary.InBase = all - len(result.Findings)
	}
	result.Changes = changesOf(after)
	result.Summary.Base = c.Base.Commit
	result.Summary.Notes = append(result.Summary.Notes, sides.Notes...)
	return result, nil
}

func refusedObjects(reports []*analysis.Report) (refused []*target.Object) {
	for _, r := range reports {
		if r.Object != nil && r.Severity == diag.Error && (r.Blocks == diag.BlocksSync || r.Blocks == diag.BlocksObject) {
			refused = append(refused, r.Object)
		}
	}
	return refused
}

// onlyNew returns the head's outcomes without the findings of the base. Each
// version of a sync is compared with the one at its place in the base's list.
func onlyNew(after, before []outcome, sides *change.Change, moved compare.Moved) (fresh []outcome) {
	rounds := byVersion(before)
	for round, current := range byVersion(after) {
		earlier := map[*target.Declaration][]diag.Finding{}
		for _, outcomes := range rounds[:min(round+1, len(rounds))] {
			for _, o := range outcomes {
				earlier[o.target.Declaration] = o.findings
			}
		}
		syncs := make([]compare.Sync, len(current))
		for i, o := range current {
			syncs[i].Cluster, syncs[i].Head = o.target.Cluster.Name, o.findings
			if same := sides.Earlier(o.target.Declaration); same != nil {
				syncs[i].Base = earlier[same.Declaration]
				delete(earlier, same.Declaration)
			}
		}
		for _, findings := range earlier {
			syncs = append(syncs, compare.Sync{Base: findings})
		}
		moved.KeepNew(syncs)
		for i, o := range current {
			o.findings = syncs[i].Head
			fresh = append(fresh, o)
		}
	}
	return fresh
}

// byVersion sorts outcomes by the place of their version in their sync's list.
func byVersion(outcomes []outcome) (rounds [][]outcome) {
	seen := map[*target.Declaration]int{}
	for _, o := range outcomes {
		round := seen[o.target.Declaration]
		if seen[o.target.Declaration]++; round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], o)
	}
	return rounds
}

func changesOf(outcomes []outcome) []diag.Change {
	changes, seen := []diag.Change{}, map[*target.Declaration]bool{}
	for _, o := range outcomes {
		if !seen[o.target.Declaration] {
			seen[o.target.Declaration], changes = true, append(changes, o.changes...)
		}
	}
	slices.SortStableFunc(changes, func(a, b diag.Change) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Sync, b.Sync),
			cmp.Compare(a.Resource.Kind, b.Resource.Kind), cmp.Compare(a.Resource.Namespace, b.Resource.Namespace), cmp.Compare(a.Resource.Name, b.Resource.Name))
	})
	return changes
}
