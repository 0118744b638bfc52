// Package engine is the whole run. The function and the command both call Run.
package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/knvet/knvet/internal/check/admission"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/report/locate"
	"github.com/knvet/knvet/internal/report/redact"
	"github.com/knvet/knvet/internal/report/suppress"
	_ "github.com/knvet/knvet/internal/resolve/applier/all" // registers the appliers
	"github.com/knvet/knvet/internal/resolve/change"
	"github.com/knvet/knvet/internal/resolve/cluster"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/internal/support/store"
	_ "github.com/knvet/knvet/rules" // Each rule registers itself.
)

// Run reads, resolves and checks what the finder finds, and returns one result
// for it all. An error means that it could not run; it never panics.
func Run(ctx context.Context, finder discover.Finder) (result *diag.Result, err error) {
	err = parallel.Guard(func() error {
		side, err := resolve(ctx, finder)
		if err != nil {
			return err
		}
		redactor := redact.New(store.From(ctx), side.Targets)
		all, err := newChecker(&validate.Server{Store: store.From(ctx)}, redactor).checkAll(ctx, side.Targets)
		if err != nil {
			return redactor.Error(err)
		}
		result = combine(all, side.Repository)
		redactor.Result(result)
		return nil
	})
	return result, err
}

func resolve(ctx context.Context, finder discover.Finder) (change.Side, error) {
	repository, err := finder.Find(ctx)
	if err != nil {
		return change.Side{}, err
	}
	targets, err := cluster.Resolve(ctx, repository)
	return change.Side{Repository: repository, Targets: targets}, err
}

// checked is what the checks of one revision gave.
type checked struct {
	outcomes []outcome
	// unused holds the findings on ignore entries that hid nothing.
	unused []diag.Finding
}

// checker checks the syncs of one revision.
type checker struct {
	server     *validate.Server
	controller *admission.Controller
	ignores    suppress.Ignores
	locator    *locate.Finder
	// compared is set for the head of a change.
	compared *change.Change
	// onlyRefusals is set for a base whose findings nobody reads, which saves finding their lines.
	onlyRefusals bool
}

func newChecker(server *validate.Server, redactor *redact.Redactor) *checker {
	return &checker{server: server, controller: admission.New(server), locator: locate.New(redactor)}
}

// forHead returns the checker for the head of a change. It keeps what c has compiled for the base.
func (c *checker) forHead(compared *change.Change) *checker {
	return &checker{server: c.server, controller: c.controller, locator: c.locator, compared: compared}
}

// checkAll takes one release and set of feature gates at a time, since the gates are process-wide.
func (c *checker) checkAll(ctx context.Context, targets []*target.Sync) (checked, error) {
	byFeatures := map[release.Features][]int{}
	for i, t := range targets {
		byFeatures[t.Features] = append(byFeatures[t.Features], i)
	}
	outcomes := make([]outcome, len(targets))
	for _, features := range slices.SortedFunc(maps.Keys(byFeatures), release.Features.Compare) {
		batch := byFeatures[features]
		if err := parallel.Each(ctx, len(batch), func(i int) (err error) {
			outcomes[batch[i]], err = c.check(ctx, targets[batch[i]])
			return err
		}); err != nil {
			return checked{}, err
		}
	}
	err := parallel.Each(ctx, len(outcomes), func(i int) error {
		o := &outcomes[i]
		o.findings = append(o.findings, c.findingsIn(o.target, o.filter.UnusedAnnotations(o.target))...)
		o.summary.Suppressed = o.filter.Hidden
		return nil
	})
	return checked{outcomes, c.ignores.Unused()}, err
}

func (c *checker) check(ctx context.Context, t *target.Sync) (outcome, error) {
	filter, err := c.ignores.Filter(t.Settings)
	if err != nil {
		return outcome{}, err
	}
	verdicts, err := c.server.Validate(ctx, t)
	if err != nil {
		return outcome{}, err
	}
	admitted, verdicts := c.controller.Review(t, verdicts)
	reports, unchecked := analysis.Run(t, verdicts, admitted)
	placePrunes(t, reports, c.compared)
	reports = filter.Apply(t, reports)
	o := outcome{target: t, filter: filter, refused: refusedObjects(reports), changes: c.server.Changes(t, verdicts)}
	o.findings, o.summary, o.unchecked = c.findingsIn(t, reports), summarise(t), uncheckedOf(t, verdicts, unchecked)
	return o, nil
}

func (c *checker) findingsIn(t *target.Sync, reports []*analysis.Report) []diag.Finding {
	if c.onlyRefusals {
		return nil
	}
	if t.Declaration.Loose {
		reports = analysis.OfLooseFile(reports)
	}
	return c.locator.Findings(t, reports)
}
