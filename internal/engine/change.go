package engine

import (
	"context"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/revision"
	"github.com/knvet/knvet/internal/report/compare"
	"github.com/knvet/knvet/internal/report/redact"
	"github.com/knvet/knvet/internal/resolve/change"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/internal/support/store"
)

// Comparison is a run that takes a base revision to be what the clusters have.
type Comparison struct {
	Base *revision.Revision
	// OnlyNew hides the findings that the base has too.
	OnlyNew bool
	// Baseline is the file of accepted findings, or "". A change to it is named.
	Baseline string
}

// Run is Run for a change: the base is checked first, and the head as an update of it.
func (c Comparison) Run(ctx context.Context, paths discover.Paths) (result *diag.Result, err error) {
	err = parallel.Guard(func() error {
		result, err = c.run(ctx, paths)
		return err
	})
	return result, err
}

func (c Comparison) run(ctx context.Context, paths discover.Paths) (*diag.Result, error) {
	earlier, err := change.PathsInBase(paths, c.Base)
	if err != nil {
		return nil, err
	}
	var head change.Side
	var base change.Base
	// Where both sides need the same render, the store makes one wait for the other.
	err = parallel.Each(ctx, 2, func(side int) (err error) {
		if side == 0 {
			head, err = resolve(ctx, paths)
		} else {
			base = c.resolveBase(ctx, earlier)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	// A Secret's earlier value is the one in use, so both sides hide those of both.
	redactor := redact.New(store.From(ctx), head.Targets, base.Targets)
	baseChecker := newChecker(&validate.Server{Store: store.From(ctx)}, redactor)
	baseChecker.onlyRefusals = !c.OnlyNew
	before := checkBase(ctx, &base, baseChecker)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	compared, err := change.Compare(paths, head, base)
	if err != nil {
		return nil, err
	}
	after, err := baseChecker.forHead(compared).checkAll(ctx, compared.Head)
	if err != nil {
		return nil, redactor.Error(err)
	}
	result := combine(after, head.Repository)
	if c.OnlyNew {
		all := len(result.Findings)
		result = combine(onlyNew(after, before, compared), head.Repository)
		result.Summary.InBase = max(all-len(result.Findings), 0)
	}
	addChanges(result, after.outcomes, redactor)
	result.Summary.Base, result.Summary.Compared = c.Base.Commit, compared.Coverage
	result.Summary.Notes = append(result.Summary.Notes, compared.Notes...)
	if c.Baseline != "" && c.Base.Differs(c.Baseline) {
		result.Summary.Notes = append(result.Summary.Notes, "the change alters the baseline "+c.Baseline)
	}
	redactor.Result(result)
	return result, nil
}

// resolveBase keeps its error in the base, since that is no fault of the change.
func (c Comparison) resolveBase(ctx context.Context, paths discover.Paths) change.Base {
	base := change.Base{Revision: c.Base, Refused: map[*target.Object]bool{}}
	base.Repository = &discover.Repository{}
	if len(paths.Args) == 0 {
		return base
	}
	side, err := resolve(ctx, paths)
	if err != nil {
		base.Err = err
		return base
	}
	base.Side = side
	return base
}

// checkBase is a plain run, and tells the base what it refuses. If it cannot finish, the base is left empty.
func checkBase(ctx context.Context, base *change.Base, c *checker) checked {
	before, err := c.checkAll(ctx, base.Targets)
	if err != nil {
		base.Side, base.Err = change.Side{Repository: &discover.Repository{}}, err
		return checked{}
	}
	for _, o := range before.outcomes {
		for _, object := range o.refused {
			base.Refused[object] = true
		}
	}
	return before
}

func refusedObjects(reports []*analysis.Report) (refused []*target.Object) {
	for _, r := range reports {
		isStopped := r.Blocks == diag.BlocksSync || r.Blocks == diag.BlocksObject
		if r.Object != nil && r.Severity == diag.Error && isStopped {
			refused = append(refused, r.Object)
		}
	}
	return refused
}

// onlyNew returns the head's outcomes without the findings of the base. Each
// version of a sync is compared with the one at its place in the base's list.
func onlyNew(after, before checked, compared *change.Change) (fresh checked) {
	wasUnused := &compare.Sync{Findings: before.unused}
	isUnused := &compare.Sync{Findings: after.unused, Earlier: wasUnused}
	fresh.unused = compare.New([]*compare.Sync{isUnused}, []*compare.Sync{wasUnused})[0]

	rounds := byVersion(before.outcomes)
	for round, current := range byVersion(after.outcomes) {
		base, byDeclaration := baseSyncs(slices.Concat(rounds[:min(round+1, len(rounds))]...), compared)
		head := make([]*compare.Sync, len(current))
		for i, o := range current {
			head[i] = syncOf(o, o.target.Cluster.Name)
			if same := compared.Earlier(o.target.Declaration); same != nil {
				head[i].Earlier = byDeclaration[same.Declaration]
			}
		}
		for i, findings := range compare.New(head, base) {
			o := current[i]
			o.findings = findings
			fresh.outcomes = append(fresh.outcomes, o)
		}
	}
	return fresh
}

// baseSyncs returns the last outcome of each sync.
func baseSyncs(outcomes []outcome, c *change.Change) ([]*compare.Sync, map[*follow.Declaration]*compare.Sync) {
	var syncs []*compare.Sync
	byDeclaration := map[*follow.Declaration]*compare.Sync{}
	for _, o := range outcomes {
		d := o.target.Declaration
		if c.IsStale(o.target) {
			continue
		}
		if byDeclaration[d] == nil {
			byDeclaration[d] = &compare.Sync{}
			syncs = append(syncs, byDeclaration[d])
		}
		*byDeclaration[d] = *syncOf(o, c.ClusterNow(o.target.Cluster.Name))
	}
	return syncs, byDeclaration
}

func syncOf(o outcome, cluster string) *compare.Sync {
	d := o.target.Declaration
	return &compare.Sync{Cluster: cluster, Declared: d.IsKnown() && d.SwitchedOffBy == "", Findings: o.findings}
}

// byVersion sorts outcomes by the place of their version in their sync's list.
func byVersion(outcomes []outcome) (rounds [][]outcome) {
	seen := map[*follow.Declaration]int{}
	for _, o := range outcomes {
		round := seen[o.target.Declaration]
		seen[o.target.Declaration]++
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], o)
	}
	return rounds
}
