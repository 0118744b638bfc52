package engine

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/report/suppress"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

// outcome is all that is kept of a package once it is checked.
type outcome struct {
	findings []diag.Diagnostic
	// summary has the notes to show if there are findings.
	summary diag.Summary
	ignores []suppress.Entry
}

func summarise(t *target.Target, verdicts validate.Verdicts, marked []*target.Object, hidden int) diag.Summary {
	unchecked := map[*target.Object]bool{}
	for _, object := range marked {
		unchecked[object] = true
	}
	for _, object := range t.Declared {
		checked := t.Sends(object) && object.Availability != catalog.Unknown && verdicts[object].Unchecked == ""
		if !checked && !known.IsDirective(object.GroupKind()) {
			unchecked[object] = true
		}
	}
	summary := diag.Summary{
		Objects: len(t.Declared) + t.Unrendered, Unchecked: len(unchecked) + t.Unrendered, Suppressed: hidden,
		Applier: t.Applier.Name, Reason: t.Reason, KubernetesVersion: t.Version.String(),
	}
	if t.Package.Dir != "" && slices.ContainsFunc(t.All, hasMutators) {
		summary.Notes = []string{"the Kptfile has mutators, which vet does not run; if the package is not rendered yet, run kpt fn render first"}
	}
	return summary
}

func hasMutators(o *target.Object) bool {
	return o.Is(known.Kptfile) && len(o.Tree().Get("pipeline", "mutators").Items()) > 0
}

// combine makes one result of all packages.
func combine(outcomes []outcome, searchNotes []string) *diag.Result {
	result := &diag.Result{Findings: []diag.Diagnostic{}, Summary: diag.Summary{Packages: len(outcomes)}}
	total := &result.Summary
	appliers, reasons, versions, notes := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	var ignores []suppress.Entry
	for _, o := range outcomes {
		result.Findings, ignores = append(result.Findings, o.findings...), append(ignores, o.ignores...)
		total.Objects += o.summary.Objects
		total.Unchecked += o.summary.Unchecked
		total.Suppressed += o.summary.Suppressed
		appliers[o.summary.Applier], reasons[o.summary.Reason], versions[o.summary.KubernetesVersion] = true, true, true
		for _, note := range o.summary.Notes {
			if len(o.findings) > 0 {
				notes[note] = true
			}
		}
	}
	total.Applier, total.KubernetesVersion, total.Notes = joined(appliers), joined(versions), append(slices.Sorted(maps.Keys(notes)), searchNotes...)
	if len(reasons) == 1 {
		total.Reason = joined(reasons)
	}
	result.Findings = append(result.Findings, suppress.Unused(ignores)...)
	diag.Sort(result.Findings)
	if len(outcomes) > 1 {
		result.Findings = slices.CompactFunc(result.Findings, sameFault)
	}
	result.Incomplete = slices.ContainsFunc(result.Findings, func(f diag.Diagnostic) bool { return f.Rule == analysis.InternalFault })
	result.Recount()
	return result
}

// sameFault recognises a fault in a base that several overlays include.
func sameFault(a, b diag.Diagnostic) bool {
	samePlace := a.File == b.File && a.Line == b.Line && a.Column == b.Column && (a.Line > 0 || reflect.DeepEqual(a.Resource, b.Resource))
	return samePlace && a.Rule == b.Rule && a.Message == b.Message && a.Severity == b.Severity && a.Fails == b.Fails
}

func joined(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), ",") }
