package validate

import (
	"slices"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Changes lists what an apply of the sync would do to what its base declares. It is empty without a base.
func (s *Server) Changes(t *target.Sync, verdicts Verdicts) (changes []diag.Change) {
	if t.Base == nil {
		return nil
	}
	listed := map[diag.Change]bool{}
	add := func(action diag.ChangeAction, object *manifest.Object, namespace string) {
		change := diag.Change{Action: action, Resource: *object.Ref(), Sync: t.Declaration.Name, Cluster: t.Cluster.Name}
		if change.Resource.Namespace = namespace; !listed[change] {
			listed[change], changes = true, append(changes, change)
		}
	}
	for _, c := range t.Placed {
		if !t.Actuates(c) || !c.IsComparable() {
			continue
		}
		if action := s.actionOn(t, c, verdicts); action != "" {
			add(action, c.Object.Object, c.Namespace)
		}
	}
	for _, pruned := range t.Pruned() {
		if pruned.Live != nil {
			add(diag.Delete, pruned.Live, pruned.Namespace)
		}
	}
	return changes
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
