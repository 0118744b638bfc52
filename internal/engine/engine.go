// Package engine is the whole run: read, resolve, check, and gather the
// findings for a report. The function and the command both call Run.
package engine

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/report/suppress"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/rules"
)

// Job opens one package, with its settings. It is called when the package's
// turn comes, so that a run holds only a few at a time.
type Job func() (*source.Package, settings.Settings, error)

// Run checks each package by itself, and returns one result for them all. An
// error means that it could not run; it never panics.
func Run(jobs ...Job) (*diag.Result, error) {
	var shared references
	outcomes := make([]outcome, len(jobs))
	err := parallel.Each(len(jobs), func(i int) error {
		pkg, s, err := jobs[i]()
		if err == nil {
			outcomes[i], err = check(pkg, s, &shared)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return combine(outcomes), nil
}

// Resolve reads a package and works out what its clusters would receive, without checking it.
func Resolve(job Job) (t *target.Target, err error) {
	err = parallel.Guard(func() error {
		pkg, s, err := job()
		if err == nil {
			t, err = resolve(pkg, s, &references{}, nil)
		}
		return err
	})
	return t, err
}

func check(pkg *source.Package, s settings.Settings, shared *references) (outcome, error) {
	filter, err := suppress.New(s)
	if err != nil {
		return outcome{}, err
	}
	var early earlyVerdicts
	t, err := resolve(pkg, s, shared, &early)
	if err != nil {
		return outcome{}, err
	}
	return checkTarget(t, filter, &early), nil
}

func checkTarget(t *target.Target, filter *suppress.Filter, early *earlyVerdicts) outcome {
	verdicts := judge(t, early)
	reports, unchecked := rules.Run(t, verdicts)
	reports = filter.Apply(t, reports)
	return outcome{
		findings: locate(t, reports),
		summary:  summarise(t, verdicts, unchecked, filter.Hidden),
		ignores:  filter.Entries,
	}
}
