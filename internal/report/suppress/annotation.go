package suppress

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// annotation is one name in an object's knvet/ignore. It goes by where the
// object is written, since several overlays and syncs may each have their own.
type annotation struct {
	file, object string
	document     int
	name         name
}

func annotationOf(o *target.Object, n name) annotation {
	written := cmp.Or(o.Doc.Written(), o.Object)
	return annotation{written.Doc.File.Path, written.String(), written.Doc.Index, n}
}

// annotatedNames returns them sorted.
func annotatedNames(object *target.Object) (names []name) {
	if object == nil {
		return nil
	}
	list, _ := object.Annotation(known.Ignore)
	for _, text := range settings.SplitList(list) {
		names = append(names, nameOf(text))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// UnusedAnnotations reports the names in knvet/ignore that hid nothing in any sync. Call it once all are filtered.
func (f *Filter) UnusedAnnotations(t *target.Sync) (reports []*analysis.Report) {
	for object := range t.Selected() {
		for _, n := range annotatedNames(object) {
			_, used := f.all.annotations.Load(annotationOf(object, n))
			if used || n == name(analysis.UnusedSuppression) || t.Package.Partial && n.hint() == "" {
				continue
			}
			reports = append(reports, &analysis.Report{Object: object, Doc: object.Doc, Finding: diag.Finding{
				Rule: analysis.UnusedSuppression,
				Path: diag.At("metadata", "annotations", known.Ignore), Severity: diag.Warning,
				Message: fmt.Sprintf("%s names %s, and hides nothing with it", known.Ignore, n), Help: cmp.Or(n.hint(), "take it out of the annotation"),
			}})
		}
	}
	return f.graded(reports)
}
