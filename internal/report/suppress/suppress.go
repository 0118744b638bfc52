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
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Filter serves one package.
type Filter struct {
	// Hidden counts the findings that Apply hid.
	Hidden int
	// Entries tells which of the settings' ignore entries hid something.
	Entries []Entry

	severity map[name]diag.Severity
	used     map[annotation]bool
	// namespaces holds those that each object ends up in, if an entry asks.
	namespaces map[*target.Object][]string
}

// annotation is one name in an object's knvet/ignore.
type annotation struct {
	object *target.Object
	name   name
}

// New refuses a severity that is set for no rule.
func New(s settings.Settings) (*Filter, error) {
	f := &Filter{severity: map[name]diag.Severity{}, used: map[annotation]bool{}}
	for _, key := range slices.Sorted(maps.Keys(s.Severity)) {
		if hint := nameOf(key).hint(); hint != "" {
			return nil, fmt.Errorf("severity: %s: %s", key, hint)
		}
		f.severity[nameOf(key)] = s.Severity[key]
	}
	for _, ignore := range s.Ignore {
		for _, rule := range ignore.Rules {
			f.Entries = append(f.Entries, Entry{ignore: ignore, name: nameOf(rule), failOn: s.FailOn})
		}
	}
	return f, nil
}

// Apply returns the reports that are not hidden, graded as the settings say.
func (f *Filter) Apply(t *target.Target, reports []*analysis.Report) []*analysis.Report {
	if slices.ContainsFunc(f.Entries, func(e Entry) bool { return e.ignore.Namespace != "" }) {
		f.namespaces = map[*target.Object][]string{}
		for _, c := range t.Copies {
			f.namespaces[c.Object] = append(f.namespaces[c.Object], c.Namespace)
		}
	}
	reports = slices.DeleteFunc(reports, f.hides)
	reports = append(reports, slices.DeleteFunc(f.unusedAnnotations(t), f.hides)...)
	for _, r := range reports {
		for _, n := range namesOf(r) {
			if severity, set := f.severity[n]; set && r.Rule != analysis.InternalFault {
				r.Severity = severity
				break
			}
		}
	}
	for i := range f.Entries {
		// With only some files at hand, an entry may well be for another, unless it is misspelt.
		if (t.Package.Partial || t.Package.RenderFailure != nil) && f.Entries[i].name.hint() == "" {
			f.Entries[i].used = true
		}
		f.Entries[i].severity = cmp.Or(f.severity[name(analysis.UnusedSuppression)], diag.Warning)
	}
	return reports
}

func (f *Filter) hides(r *analysis.Report) bool {
	if r.Rule == analysis.InternalFault {
		return false
	}
	names, hidden := namesOf(r), false
	for _, n := range annotatedNames(r.Object) {
		if slices.Contains(names, n) {
			f.used[annotation{r.Object, n}], hidden = true, true
		}
	}
	for i := range f.Entries {
		if entry := &f.Entries[i]; slices.Contains(names, entry.name) && entry.selects(r, f.namespaces[r.Object]) {
			entry.used, hidden = true, true
		}
	}
	if hidden {
		f.Hidden++
	}
	return hidden
}

func annotatedNames(object *target.Object) (names []name) {
	if object != nil {
		list, _ := object.Annotation(known.Ignore)
		for _, text := range settings.SplitList(list) {
			if n := nameOf(text); !slices.Contains(names, n) {
				names = append(names, n)
			}
		}
	}
	return names
}

func (f *Filter) unusedAnnotations(t *target.Target) (reports []*analysis.Report) {
	for object := range t.Selected() {
		for _, n := range annotatedNames(object) {
			if f.used[annotation{object, n}] || n == name(analysis.UnusedSuppression) || t.Package.Partial && n.hint() == "" {
				continue
			}
			reports = append(reports, &analysis.Report{Object: object, Doc: object.Doc, Diagnostic: diag.Diagnostic{
				Rule: analysis.UnusedSuppression,
				Path: diag.At("metadata", "annotations", known.Ignore), Severity: diag.Warning,
				Message: fmt.Sprintf("%s names %s, and hides nothing with it", known.Ignore, n), Help: cmp.Or(n.hint(), "take it out of the annotation"),
			}})
		}
	}
	return reports
}
