package validate

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Change is what an apply would do to an object, with the versions to compare. Both are nil if there is no earlier one.
type Change struct {
	diag.Change
	Before, After *manifest.Object
}

// Changes lists what an apply of the sync would do to what its base declares. It is empty without a base.
func (s *Server) Changes(t *target.Sync, verdicts Verdicts) (changes []Change) {
	if t.Base == nil {
		return nil
	}
	listed, replaced := map[known.ID]bool{}, replacedByHash(t)
	for _, c := range t.Placed {
		if !t.Actuates(c) || !c.IsComparable() || listed[c.ID()] {
			continue
		}
		action := s.actionOn(t, c, verdicts)
		if action == "" {
			continue
		}
		listed[c.ID()] = true
		change := newChange(t, action, c.Object.Object, c.Namespace)
		if earlier, existed := t.Earlier(c); existed {
			change.Before, change.After = earlier.Object.Object, c.Object.Object
		} else if earlier := replaced[withoutHash(c.ID())]; earlier != nil {
			change.Before, change.After, change.InPlaceOf = earlier, c.Object.Object, earlier.Name
		}
		changes = append(changes, change)
	}
	return slices.Concat(changes, removals(t), deselections(t))
}

func newChange(t *target.Sync, action diag.ChangeAction, object *manifest.Object, namespace string) Change {
	change := diag.Change{Action: action, Resource: *object.Ref(), Sync: t.Declaration.Name, Cluster: t.Cluster.Name}
	change.Resource.Namespace = namespace
	return Change{Change: change}
}

// removals lists what leaves the sync, unless another takes it over unharmed.
func removals(t *target.Sync) (changes []Change) {
	for _, gone := range t.Plan().PruneCandidates {
		switch {
		case gone.Live == nil:
		case gone.Action == target.Deleted:
			changes = append(changes, newChange(t, diag.Delete, gone.Live, gone.Namespace))
		case t.NewOwner(gone.ID) == nil:
			changes = append(changes, newChange(t, diag.Orphan, gone.Live, gone.Namespace))
		}
	}
	return changes
}

// deselections lists what stays in the sync and leaves some of its clusters. What leaves all is among the removals.
func deselections(t *target.Sync) (changes []Change) {
	for _, d := range t.Plan().Deselections {
		if len(t.Plan().Matches(d.Earlier.ID())) == 0 {
			continue
		}
		for _, cluster := range d.Clusters {
			change := newChange(t, diag.Delete, d.Earlier.Object.Object, d.Earlier.Namespace)
			change.Cluster = cmp.Or(cluster, change.Cluster)
			changes = append(changes, change)
		}
	}
	return changes
}

// replacedByHash returns the generated objects that have left the sync, by their names without the hash.
func replacedByHash(t *target.Sync) map[known.ID]*manifest.Object {
	replaced := map[known.ID]*manifest.Object{}
	for _, gone := range t.Plan().PruneCandidates {
		if id := withoutHash(gone.ID); id != gone.ID {
			replaced[id] = gone.Live
		}
	}
	return replaced
}

func withoutHash(id known.ID) known.ID {
	id.Name = known.WithoutNameHash(id.Name)
	return id
}

// actionOn is empty for a copy that stays as it is, or whose past is unknown.
func (s *Server) actionOn(t *target.Sync, c target.PlacedObject, verdicts Verdicts) diag.ChangeAction {
	earlier, existed := t.Earlier(c)
	switch {
	case !existed && t.Base.Sync != nil && t.Base.Sync.MayHaveMissed(c.Kind, c.Name):
		return ""
	case !existed:
		return diag.Create
	case c.IsSameAs(earlier.PlacedObject) || t.ApplyOf(c.Object).CreateOnly:
		return ""
	case t.Applier.Recreates.Of(c.Object.Object) || verdicts.Replaces(t, c.Object):
		return diag.Replace
	case c.GVK != earlier.GVK:
		return diag.Update
	}
	over, readable := asLive(t, c.Object, earlier.Object.Object)
	over.Applied = true
	canMerge := readable && c.Availability == catalog.Served && !t.Base.Refused[earlier.Object]
	if canMerge && apiserver.Same(s.asWritten(t, c.Object), over) {
		return ""
	}
	return diag.Update
}

// Replaces reports whether the applier would delete and recreate an object, because the server refuses to update it.
func (v Verdicts) Replaces(t *target.Sync, o *target.Object) bool {
	isImmutable := func(f apiserver.Fault) bool { return f.Reason == apiserver.Immutable }
	return slices.ContainsFunc(v[o].Faults, isImmutable) && t.ApplyOf(o).Force
}

// isUntouched reports whether a copy is as the base has it, and sound. Most are, and a merge would only cost time.
func (s *Server) isUntouched(t *target.Sync, c target.PlacedObject, live *manifest.Object) bool {
	earlier, _ := t.Earlier(c)
	return t.FromBase(live) && c.IsSameAs(earlier.PlacedObject) && len(s.Create(t, c.Object).Faults) == 0
}
