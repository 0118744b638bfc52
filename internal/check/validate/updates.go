package validate

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
)

// updatesOf returns, for each object that is live somewhere, the indexes of all its copies.
func updatesOf(t *target.Sync) map[*target.Object][]int {
	if !t.KnowsPast() {
		return nil
	}
	copies := map[*target.Object][]int{}
	for _, c := range t.Placed {
		if t.LiveOf(c) != nil {
			copies[c.Object] = nil
		}
	}
	for i, c := range t.Placed {
		if indexes, live := copies[c.Object]; live {
			copies[c.Object] = append(indexes, i)
		}
	}
	return copies
}

// validateCopies gives one verdict on an object's copies: updates of those that are live, and a creation for the rest.
func (s *Server) validateCopies(t *target.Sync, object *target.Object, copies []int) (all apiserver.Verdict) {
	type key struct {
		reason apiserver.Reason
		path   string
	}
	said, created := map[key]bool{}, false
	add := func(verdict apiserver.Verdict) {
		all.Unchecked = cmp.Or(all.Unchecked, verdict.Unchecked)
		fresh := slices.DeleteFunc(verdict.Faults, func(f apiserver.Fault) bool { return said[key{f.Reason, f.Path.String()}] })
		for _, fault := range fresh {
			said[key{fault.Reason, fault.Path.String()}] = true
		}
		all.Faults = append(all.Faults, fresh...)
	}
	for _, i := range copies {
		if t.NeverUpdates(t.Placed[i]) {
			continue
		}
		if live := t.LiveOf(t.Placed[i]); live != nil && !s.isUntouched(t, t.Placed[i], live) {
			if over, readable := asLive(t, object, live); readable {
				add(s.validateUpdate(t, i, live, over))
				continue
			}
			all.Unchecked = "only the conversion webhook of its CRD can bring the live object to this version, so the update is not checked"
		}
		if !created {
			created = true
			add(s.Create(t, object))
		}
	}
	return all
}

// validateUpdate gives the verdict on the sync's placed object i as an update of a live one.
func (s *Server) validateUpdate(t *target.Sync, i int, live *manifest.Object, over apiserver.Live) apiserver.Verdict {
	object := t.Placed[i].Object
	verdict := s.validateWithUnknowns(t, object, func(request apiserver.Request) apiserver.Verdict {
		unknown := slices.Concat(object.Unknown, live.Doc.Unknown, t.ApplyOf(object).KeepsLive)
		if len(unknown) > 0 {
			over.Object = assumeUnchanged(live.Tree(), request.Object, unknown)
		}
		return apiserver.Update(request, over)
	})
	isSkipped := t.Plan().Skipped[i]
	isNeverMerged := isSkipped || t.Applier.Recreates.Of(object.Object)
	verdict.Faults = slices.DeleteFunc(verdict.Faults, func(f apiserver.Fault) bool {
		return isSkipped && f.Reason == apiserver.Immutable || isNeverMerged && f.Reason == apiserver.Ineffective
	})
	return verdict
}

// Merged returns an object merged into the live one that it updates, or nil if that cannot be told.
func (s *Server) Merged(t *target.Sync, o *target.Object, live *manifest.Object) *tree.Node {
	over, readable := asLive(t, o, live)
	if !readable || o.Availability != catalog.Served {
		return nil
	}
	merge := func() tree.Packed { return apiserver.Merged(s.Request(t, o), over).Pack() }
	return merges.Get(s.Store, update{s.creationOf(t, o), over, live.Content()}, merge).Unpack()
}

// asLive returns what an object would be merged into. It returns false if only
// the CRD's webhook could bring the live object to the manifest's version.
func asLive(t *target.Sync, o *target.Object, live *manifest.Object) (apiserver.Live, bool) {
	needsWebhook := live.GVK != o.GVK && o.CRD != nil && o.CRD.MayNeedWebhook()
	apply := t.ApplyOf(o)
	return apiserver.Live{
		GVK: live.GVK, Object: live.Tree(), Managers: t.Applier.FieldManagers, Applied: t.FromBase(live),
		Adopts: apply.KeepsOthersFields, FoldsStringData: apply.FoldsStringData, ServerSideHelp: apply.ServerSideHelp,
	}, !needsWebhook
}

// withoutPlaceholders drops the faults of values that an apply-time mutation replaces before the server sees them.
func withoutPlaceholders(t *target.Sync, object *target.Object, faults []apiserver.Fault) []apiserver.Fault {
	if len(faults) == 0 || t.Plan().Dependencies[object] == nil {
		return faults
	}
	placeholders := depends.Placeholders(object.Object)
	return slices.DeleteFunc(faults, func(f apiserver.Fault) bool {
		return f.Reason != apiserver.UnknownField && slices.ContainsFunc(placeholders, func(path diag.Path) bool {
			return f.Path.HasPrefix(path) || f.Reason == apiserver.Immutable && path.HasPrefix(f.Path)
		})
	})
}
