package discover

import (
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

// noteDefaults records the kinds that the object's sync gives defaults to.
func (s *search) noteDefaults(object *manifest.Object) {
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
		// Nothing stands above the one that gives them.
		return
	}
	for _, document := range documents {
		if len(document.Objects) != 1 || !s.defaulted[document.Objects[0].Kind] {
			continue
		}
		document.Revise = func(f diag.Diagnostic) diag.Diagnostic {
			if f.Severity == diag.Error && document.Objects[0].Tree().At(f.Path) == nil {
				f.Severity, f.Group = diag.Warning, document.Objects[0].Kind+" "+f.Path.String()
				f.Help += "; no sync applies this object, and those of the repository patch its kind"
			}
			return f
		}
	}
}
