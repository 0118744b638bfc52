package discover

import (
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

// noteDefaults records the kinds that the object's sync gives defaults to.
func (s *survey) noteDefaults(object *manifest.Object) {
	if defaults := followerOf(object).Defaults; defaults != nil {
		for _, kind := range defaults(object) {
			s.defaulted[kind] = true
		}
	}
}

// allowForDefaults is for a package that no sync applies. Where the repository's syncs patch
// every object of a kind, one is written to rely on that, and a field that it lacks is only a warning.
func (s *search) allowForDefaults(documents []*manifest.Document) {
	givesDefaults := func(o *manifest.Object) bool {
		follower := followerOf(o)
		return follower != nil && follower.Defaults != nil && slices.Contains(follower.Defaults(o), o.Kind)
	}
	if len(s.defaulted) == 0 || slices.ContainsFunc(manifest.Objects(documents), givesDefaults) {
		// Skip the package that defines the patches.
		return
	}
	for _, document := range documents {
		if len(document.Objects) != 1 || !s.defaulted[document.Objects[0].Kind] {
			continue
		}
		document.Doubts = document.Doubts.With(diag.PatchedByParent, "")
	}
}
