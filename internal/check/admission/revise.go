package admission

import (
	"maps"
	"slices"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

// revision is the faults that validation finds in one copy of an object after mutation.
type revision struct {
	faults  []apiserver.Fault
	changed bool
}

// revise corrects the faults of a manifest for what mutators do to it.
func revise(r *plugin.Request, faults []apiserver.Fault) revision {
	revised := revision{faults: slices.Clone(faults)}
	if len(r.MutatedBy) > 0 {
		revised = revision{revalidate(r, revised.faults), true}
	}
	for i, f := range revised.faults {
		if f.Reason != apiserver.Invalid {
			continue
		}
		missing := r.Lacks(f.Path)
		mutator := r.MayFix(f.Path, missing)
		if mutator == "" && missing && r.Uncertain != "" {
			mutator = "a MutatingAdmissionPolicy"
		}
		if mutator != "" {
			revised.faults[i].Message += unless(mutator)
			revised.faults[i].Doubts = f.Doubts.With(diag.MayBeMutated, mutator)
			revised.changed = true
		}
	}
	return revised
}

// revalidate drops the faults that policies have fixed, and adds those that they have made in a new object.
func revalidate(r *plugin.Request, faults []apiserver.Fault) []apiserver.Fault {
	request := r.ServerRequest()
	// The object has been merged, and holds what the server writes.
	request.ServerSide, request.NoLastApplied = false, true
	after := apiserver.Create(request).Faults
	has := func(faults []apiserver.Fault, f apiserver.Fault) bool {
		return slices.ContainsFunc(faults, func(g apiserver.Fault) bool { return slices.Equal(f.Path, g.Path) })
	}
	for _, f := range after {
		if f.Reason == apiserver.Invalid && r.Old == nil && len(r.Source.Unknown) == 0 && !has(faults, f) {
			f.Message += ", after " + r.Mutations() + " has changed the object"
			faults = append(faults, f)
		}
	}
	return slices.DeleteFunc(faults, func(f apiserver.Fault) bool { return f.Reason == apiserver.Invalid && !has(after, f) })
}

// revisions holds those of all the copies of each object.
type revisions map[*target.Object][]revision

func (all revisions) add(object *target.Object, r revision) {
	if r.changed || len(r.faults) > 0 {
		all[object] = append(all[object], r)
	}
}

// apply returns verdicts in which each object has the faults that any of its copies still has.
func (all revisions) apply(before validate.Verdicts) validate.Verdicts {
	verdicts := make(validate.Verdicts, len(before))
	maps.Copy(verdicts, before)
	for object, copies := range all {
		if !slices.ContainsFunc(copies, func(r revision) bool { return r.changed }) {
			continue
		}
		verdict := verdicts[object]
		verdict.Faults = copies[0].faults
		for _, r := range copies[1:] {
			for _, f := range r.faults {
				i := slices.IndexFunc(verdict.Faults, func(g apiserver.Fault) bool { return f.Reason == g.Reason && slices.Equal(f.Path, g.Path) })
				if i < 0 {
					verdict.Faults = append(verdict.Faults, f)
				} else if verdict.Faults[i].Doubts.Has(diag.MayBeMutated) && !f.Doubts.Has(diag.MayBeMutated) {
					verdict.Faults[i] = f
				}
			}
		}
		verdicts[object] = verdict
	}
	return verdicts
}
