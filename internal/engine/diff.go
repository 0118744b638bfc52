package engine

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/report/diff"
	"github.com/knvet/knvet/internal/report/redact"
	"github.com/knvet/knvet/internal/resolve/change"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

// addChanges lists what each sync would do on its first version, and the syncs for which that is unknown.
func addChanges(result *diag.Result, outcomes []outcome, redactor *redact.Redactor) {
	var all []validate.Change
	if rounds := byVersion(outcomes); len(rounds) > 0 {
		outcomes = rounds[0]
	}
	for _, o := range outcomes {
		all = append(all, o.changes...)
		if t := o.target; t.Edit != nil {
			reason := cmp.Or(t.WhyUnchecked(), target.UnreadFile).Why
			result.Uncompared = append(result.Uncompared,
				diag.UncomparedSync{Sync: t.Declaration.Name, Cluster: t.Cluster.Name, Reason: reason})
		}
	}
	slices.SortStableFunc(result.Uncompared, func(a, b diag.UncomparedSync) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Sync, b.Sync))
	})
	changes := parallel.Map(all, func(c validate.Change) diag.Change { return withFields(c, redactor) })
	slices.SortStableFunc(changes, byPlace)
	result.Changes = []diag.Change{}
	for _, c := range changes {
		if c.Action == diag.Orphan {
			result.Orphaned = append(result.Orphaned, c)
		} else {
			result.Changes = append(result.Changes, c)
		}
	}
}

func withFields(c validate.Change, redactor *redact.Redactor) diag.Change {
	valueOf := func(o *manifest.Object) diff.Value {
		if o == nil {
			return diff.Value{}
		}
		return diff.Value{Actual: o.Tree(), Shown: redactor.Object(o)}
	}
	c.Fields = diff.Fields(valueOf(c.Before), valueOf(c.After))
	return c.Change
}

func byPlace(a, b diag.Change) int {
	return cmp.Or(
		cmp.Compare(a.Cluster, b.Cluster),
		cmp.Compare(a.Sync, b.Sync),
		cmp.Compare(a.Resource.Kind, b.Resource.Kind),
		cmp.Compare(a.Resource.Namespace, b.Resource.Namespace),
		cmp.Compare(a.Resource.Name, b.Resource.Name),
	)
}

// placePrunes moves each report on an object that has left a sync to the line that removed it. compared may be nil.
func placePrunes(t *target.Sync, reports []*analysis.Report, compared *change.Change) {
	for _, r := range reports {
		if r.Pruned == nil || compared == nil {
			continue
		}
		if at, found := compared.RemovalOf(t, r.Pruned.ID); found {
			r.Location = at
		}
	}
}
