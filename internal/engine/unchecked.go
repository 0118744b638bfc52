package engine

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

// uncheckedOf accounts for the objects of a sync that were not checked in full.
func uncheckedOf(t *target.Sync, verdicts validate.Verdicts, marked analysis.Unchecked) (all []diag.UncheckedObjects) {
	for _, object := range t.Declared {
		if reason := cmp.Or(marked[object], whyUnchecked(t, object, verdicts)); reason != "" {
			one := diag.UncheckedObject{Resource: object.Ref(), File: object.Doc.File.Path, Sync: t.Declaration.Name}
			all = append(all, diag.UncheckedObjects{Reason: reason, Count: 1, Objects: []diag.UncheckedObject{one}})
		}
	}
	if t.Unrendered > 0 {
		all = append(all, diag.UncheckedObjects{Reason: "it is in a kustomization that " + t.Applier.Title + " does not build", Count: t.Unrendered})
	}
	return all
}

func whyUnchecked(t *target.Sync, object *target.Object, verdicts validate.Verdicts) string {
	switch {
	case known.IsDirective(object.GroupKind()) || object.SelectedElsewhere:
		return ""
	case object.On == "":
		return "none of the clusters that are checked gets it"
	case !t.Sends(object):
		return "it is marked for " + t.Applier.Title + " to leave alone"
	case object.Availability == catalog.Unknown:
		return analysis.NoCRD
	default:
		return verdicts[object].Unchecked
	}
}

// byReason joins the entries of each reason, the most frequent first.
func byReason(entries []diag.UncheckedObjects) (joined []diag.UncheckedObjects) {
	index := map[string]int{}
	for _, entry := range entries {
		i, found := index[entry.Reason]
		if !found {
			i, index[entry.Reason] = len(joined), len(joined)
			joined = append(joined, diag.UncheckedObjects{Reason: entry.Reason, Objects: []diag.UncheckedObject{}})
		}
		joined[i].Count += entry.Count
		joined[i].Objects = append(joined[i].Objects, entry.Objects...)
	}
	slices.SortFunc(joined, func(a, b diag.UncheckedObjects) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Reason, b.Reason)) })
	return joined
}
