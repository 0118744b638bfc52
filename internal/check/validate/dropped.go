package validate

import (
	"slices"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

// droppedRequiredFields returns the unknown fields that leave a fault behind once the applier has dropped
// them, as a misspelt image does. That fault has no finding of its own, since the cure is the same.
func (s *Server) droppedRequiredFields(t *target.Sync, o *target.Object, faults []apiserver.Fault) (paths []diag.Path) {
	isUnknown := func(f apiserver.Fault) bool { return f.Reason == apiserver.UnknownField && len(f.Path) > 0 }
	if !slices.ContainsFunc(faults, isUnknown) || !t.ApplyOf(o).DropsUnknownFields {
		return nil
	}
	dropping := stored(s, droppingVerdicts, t, o, func() apiserver.Verdict {
		return s.validateWithUnknowns(t, o, apiserver.CreateDropping)
	})
	left := slices.DeleteFunc(dropping.Faults, func(f apiserver.Fault) bool {
		return f.Reason != apiserver.Invalid || slices.ContainsFunc(faults, func(known apiserver.Fault) bool { return slices.Equal(known.Path, f.Path) })
	})
	if len(left) == 0 {
		return nil
	}
	var all []diag.Path
	for _, f := range faults {
		if !isUnknown(f) {
			continue
		}
		parent := f.Path[:len(f.Path)-1]
		if all = append(all, f.Path); slices.ContainsFunc(left, func(l apiserver.Fault) bool { return l.Path.HasPrefix(parent) || parent.HasPrefix(l.Path) }) {
			paths = append(paths, f.Path)
		}
	}
	if paths == nil {
		// The fault is elsewhere, such as in a mount of a volume that is gone.
		return all
	}
	return paths
}
