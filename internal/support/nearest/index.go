package nearest

import (
	"cmp"
	"slices"
	"strings"
)

// window is how many names are tried on each side of a word's place in an order.
const window = 32

// Index is for looking up many words among many names, which To would take the product of their numbers for.
// A typo leaves the start or the end of a name as it was, so only the names that sort near the word are tried, by
// their start and by their end.
type Index struct{ byStart, byEnd []keyedName }

type keyedName struct{ key, name string }

// NewIndex sorts the names. They may repeat.
func NewIndex(names []string) *Index {
	return &Index{sortedBy(strings.ToLower, names), sortedBy(reversed, names)}
}

// To is like the function To. Among more than 2*window names it may miss one that differs at both ends.
func (x *Index) To(word string) (string, bool) {
	return To(word, slices.Concat(around(x.byStart, strings.ToLower(word)), around(x.byEnd, reversed(word))))
}

func sortedBy(key func(string) string, names []string) []keyedName {
	keyed := make([]keyedName, len(names))
	for i, name := range names {
		keyed[i] = keyedName{key(name), name}
	}
	slices.SortFunc(keyed, func(a, b keyedName) int {
		return cmp.Or(strings.Compare(a.key, b.key), strings.Compare(a.name, b.name))
	})
	return slices.Compact(keyed)
}

func around(sorted []keyedName, key string) (names []string) {
	at, _ := slices.BinarySearchFunc(sorted, key, func(k keyedName, key string) int { return strings.Compare(k.key, key) })
	start := max(min(at-window, len(sorted)-2*window), 0)
	for _, keyed := range sorted[start:min(start+2*window, len(sorted))] {
		names = append(names, keyed.name)
	}
	return names
}

func reversed(name string) string {
	folded := []byte(strings.ToLower(name))
	slices.Reverse(folded)
	return string(folded)
}
