package applier

import (
	"slices"

	"github.com/knvet/knvet/internal/read/manifest"
)

// Hooks holds the values that an applier knows, for each annotation that marks a hook.
type Hooks map[string][]string

// Unknown returns a value of an object's hook annotations, if the applier knows none of them.
func (h Hooks) Unknown(o *manifest.Object) (key, value string, found bool) {
	for _, annotation := range o.Annotations.Fields() {
		values := h[annotation.Key]
		if values == nil {
			continue
		}
		for _, item := range listIn(o, annotation.Key) {
			if slices.Contains(values, item) {
				return "", "", false
			}
			key, value, found = annotation.Key, item, true
		}
	}
	return key, value, found
}
