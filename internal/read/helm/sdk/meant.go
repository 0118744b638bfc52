package sdk

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/support/nearest"
)

// meant returns the documented key that is nearest to one without effect, or nil: a
// typo beside it, the same name at another level, or a name beside it that starts alike.
func meant(documented map[string]any, keys []string, value any) []string {
	parent, key := slices.Clip(keys[:len(keys)-1]), keys[len(keys)-1]
	beside := valueAt(documented, parent)
	fields, _ := beside.(map[string]any)
	names := slices.Sorted(maps.Keys(fields))
	if i := slices.IndexFunc(names, func(name string) bool { return nearest.IsOneTypo(key, name) }); i >= 0 {
		return append(parent, names[i])
	}
	elsewhere, distance := atOtherLevel(documented, keys)
	if distance == 1 {
		return elsewhere
	}
	if name, near := nearest.To(key, names); near {
		return append(parent, name)
	}
	_, isMap := value.(map[string]any)
	for _, name := range names {
		if _, holdsMap := fields[name].(map[string]any); holdsMap == isMap && startAlike(key, name) {
			return append(parent, name)
		}
	}
	return elsewhere
}

// isTypo reports whether a map has a key that differs from one that it lacks by a single typo.
func isTypo(key string, values map[string]any) bool {
	for other := range values {
		if nearest.IsOneTypo(key, other) {
			return true
		}
	}
	return false
}

// maxLevels is how far a block is likely to have slipped.
const maxLevels = 2

// atOtherLevel returns the nearest key of the same name above or below, and the levels between them.
func atOtherLevel(documented map[string]any, keys []string) (best []string, distance int) {
	parent := keys[:len(keys)-1]
	var found [][]string
	walkValues(documented, nil, func(other []string, _ any) {
		shared := min(len(parent), len(other)-1)
		if other[len(other)-1] == keys[len(keys)-1] && slices.Equal(other[:shared], parent[:shared]) {
			found = append(found, other)
		}
	})
	levels := func(other []string) int { return max(len(other)-len(keys), len(keys)-len(other)) }
	if len(found) > 0 {
		best = slices.MinFunc(found, func(a, b []string) int { return cmp.Or(levels(a)-levels(b), slices.Compare(a, b)) })
	}
	if best == nil || levels(best) > maxLevels {
		return nil, 0
	}
	return best, levels(best)
}

// startAlike reports whether one name is the start of the other, but for a plural: replicas and replicaCount.
func startAlike(a, b string) bool {
	const shortest = 4
	a, b = strings.TrimSuffix(strings.ToLower(a), "s"), strings.TrimSuffix(strings.ToLower(b), "s")
	return min(len(a), len(b)) >= shortest && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}
