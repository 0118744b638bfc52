package kustomize

import (
	"fmt"
	"slices"
)

// withoutMatched drops the warnings of the patches and images that match
// somewhere in the build, as those of a component with several users may.
func withoutMatched(warnings []Warning) []Warning {
	matched := map[string]bool{}
	for _, w := range warnings {
		if w.Kind == entryMatched {
			matched[fmt.Sprint(w.Place)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(warnings), func(w Warning) bool {
		isOfMatching := w.Kind == entryMatched || w.Kind == UnmatchedPatch || w.Kind == UnmatchedImage
		return isOfMatching && matched[fmt.Sprint(w.Place)]
	})
}
