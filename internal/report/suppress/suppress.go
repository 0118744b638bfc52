// Package suppress applies what users say of findings: which to hide, and how
// severe each rule is. A suppression that hides nothing is itself reported.
package suppress

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
)

// Filter serves one package.
type Filter struct {
	// Hidden counts the findings that Apply hid.
	Hidden int

	all      *Ignores
	lists    []*list
	severity map[name]diag.Severity
	// namespaces holds those that each object ends up in, if there are entries.
	namespaces map[*target.Object][]string
	// annotated holds the names in each object's knvet/ignore.
	annotated memo.Map[*target.Object, []name]
}

// Filter returns the filter for a package's settings. It refuses a severity that is set for no rule.
func (all *Ignores) Filter(s settings.Settings) (*Filter, error) {
	f := &Filter{all: all, lists: all.listsOf(s.Ignore), severity: map[name]diag.Severity{}}
	for _, key := range slices.Sorted(maps.Keys(s.Severity)) {
		if hint := nameOf(key).hint(); hint != "" {
			return nil, fmt.Errorf("severity: %s: %s", key, hint)
		}
		f.severity[nameOf(key)] = s.Severity[key]
	}
	return f, nil
}

// Apply returns the reports that are not hidden, graded as the settings say.
func (f *Filter) Apply(t *target.Sync, reports []*analysis.Report) []*analysis.Report {
	if len(f.lists) > 0 {
		f.namespaces = map[*target.Object][]string{}
		for _, c := range t.Placed {
			f.namespaces[c.Object] = append(f.namespaces[c.Object], c.Namespace)
		}
	}
	severity := cmp.Or(f.severity[name(analysis.UnusedSuppression)], diag.Warning)
	for _, l := range f.lists {
		l.incomplete.CompareAndSwap(false, t.Package.Partial || t.Package.RenderFailure != nil)
		l.isError.CompareAndSwap(false, severity == diag.Error)
		l.fails.CompareAndSwap(false, t.Settings.FailOn.Fails(severity))
	}
	return f.graded(reports)
}

func (f *Filter) graded(reports []*analysis.Report) []*analysis.Report {
	reports = slices.DeleteFunc(reports, f.hides)
	for _, r := range reports {
		for _, n := range namesOf(r) {
			if severity, set := f.severity[n]; set && r.Rule != analysis.InternalFault {
				r.Severity = severity
				break
			}
		}
	}
	return reports
}

func (f *Filter) hides(r *analysis.Report) bool {
	if r.Rule == analysis.InternalFault {
		return false
	}
	names, hidden := namesOf(r), false
	annotated := f.annotated.Get(r.Object, func() []name { return annotatedNames(r.Object) })
	for _, n := range names {
		if _, found := slices.BinarySearch(annotated, n); found {
			f.all.annotations.Store(annotationOf(r.Object, n), true)
			hidden = true
		}
	}
	for _, l := range f.lists {
		for e := range l.index.candidates(r, f.namespaces[r.Object]) {
			if (!hidden || !e.used.Load()) && e.selects(r, f.namespaces[r.Object]) {
				e.used.Store(true)
				hidden = true
			}
		}
	}
	if hidden {
		f.Hidden++
	}
	return hidden
}
