package engine

import (
	"slices"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
)

// updatesOf returns, for each object that is live somewhere, the indexes of all its copies.
func updatesOf(t *target.Target) map[*target.Object][]int {
	if t.Live == nil {
		return nil
	}
	copies := map[*target.Object][]int{}
	for _, c := range t.Copies {
		if t.LiveOf(c) != nil {
			copies[c.Object] = nil
		}
	}
	for i, c := range t.Copies {
		if indexes, live := copies[c.Object]; live {
			copies[c.Object] = append(indexes, i)
		}
	}
	return copies
}

// judgeCopies gives one verdict on an object's copies: updates of those that are live, and a creation for the rest.
func judgeCopies(t *target.Target, object *target.Object, copies []int) (all apiserver.Verdict) {
	type key struct {
		reason apiserver.Reason
		path   string
	}
	request, said, created := t.Request(object), map[key]bool{}, false
	add := func(verdict apiserver.Verdict) {
		all.Unchecked = all.Unchecked || verdict.Unchecked
		fresh := slices.DeleteFunc(verdict.Faults, func(f apiserver.Fault) bool { return said[key{f.Reason, f.Path.String()}] })
		for _, fault := range fresh {
			said[key{fault.Reason, fault.Path.String()}] = true
		}
		all.Faults = append(all.Faults, fresh...)
	}
	for _, i := range copies {
		if live := t.LiveOf(t.Copies[i]); live != nil {
			if over, readable := t.AsLive(object, live); readable {
				verdict := apiserver.Update(request, over)
				if t.Plan().Skips(i) || t.IgnoresMutation(object) {
					verdict.Faults = slices.DeleteFunc(verdict.Faults, func(f apiserver.Fault) bool { return f.Reason == apiserver.Frozen })
				}
				add(verdict)
				continue
			}
			all.Unchecked = true
		}
		if !created {
			created = true
			add(apiserver.Create(request))
		}
	}
	return all
}

// withoutPlaceholders drops the faults of values that an apply-time mutation replaces before the server sees them.
func withoutPlaceholders(t *target.Target, object *target.Object, faults []apiserver.Fault) []apiserver.Fault {
	if len(faults) == 0 || t.Plan().Wishes[object] == nil {
		return faults
	}
	placeholders := depends.Placeholders(object.Object)
	return slices.DeleteFunc(faults, func(f apiserver.Fault) bool {
		return f.Reason != apiserver.UnknownField && slices.ContainsFunc(placeholders, func(path diag.Path) bool {
			return f.Path.HasPrefix(path) || f.Reason == apiserver.Frozen && path.HasPrefix(f.Path)
		})
	})
}
