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
	"github.com/knvet/knvet/internal/report/suppress"
	"github.com/knvet/knvet/internal/resolve/cluster"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
	_ "github.com/knvet/knvet/rules" // Each rule registers itself.
)

// Run reads, resolves and checks what the finder finds, and returns one result
// for it all. An error means that it could not run; it never panics.
func Run(ctx context.Context, finder discover.Finder) (result *diag.Result, err error) {
	err = parallel.Guard(func() error {
		repository, err := finder.Find(ctx)
		if err != nil {
			return err
		}
		targets, err := cluster.Resolve(ctx, repository)
		if err != nil {
			return err
		}
		outcomes, err := checkAll(ctx, targets)
		if err == nil {
			result = combine(outcomes, repository)
		}
		return err
	})
	return result, err
}

// checkAll takes one release and set of feature gates at a time, since the gates are process-wide.
func checkAll(ctx context.Context, targets []*target.Target) ([]outcome, error) {
	byFeatures := map[release.Features][]int{}
	for i, t := range targets {
		byFeatures[t.Features] = append(byFeatures[t.Features], i)
	}
	outcomes, server := make([]outcome, len(targets)), &validate.Server{}
	controller := admission.New(server)
	for _, features := range slices.SortedFunc(maps.Keys(byFeatures), release.Features.Compare) {
		batch := byFeatures[features]
		if err := parallel.Each(ctx, len(batch), func(i int) (err error) {
			outcomes[batch[i]], err = check(ctx, server, controller, targets[batch[i]])
			return err
		}); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

func check(ctx context.Context, server *validate.Server, controller *admission.Controller, t *target.Target) (outcome, error) {
	filter, err := suppress.New(t.Settings)
	if err != nil {
		return outcome{}, err
	}
	verdicts, err := server.Validate(ctx, t)
	if err != nil {
		return outcome{}, err
	}
	admitted := controller.Review(t, verdicts)
	reports, unchecked := analysis.Run(t, verdicts, admitted)
	if reports = filter.Apply(t, reports); t.Declaration.Loose {
		reports = analysis.OfLooseFile(reports)
	}
	return outcome{target: t, findings: locate.Findings(t, reports), summary: summarise(t, verdicts, unchecked, filter.Hidden), ignores: filter.Entries}, nil
}
