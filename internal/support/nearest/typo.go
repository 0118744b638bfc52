package nearest

import (
	"slices"
	"strings"
	"unicode"
)

// IsTypo reports whether two different names are more likely one, misspelt, than those of two things.
// It is stricter than To, and for where the likeness is the only sign of a fault.
func IsTypo(a, b string) bool {
	if a == b || min(len(a), len(b)) < 4 || max(len(a), len(b)) > maxLength {
		return false
	}
	ours, theirs := wordsOf(a), wordsOf(b)
	joinedA, joinedB := strings.Join(ours, ""), strings.Join(theirs, "")
	if joinedA == joinedB || slices.Equal(slices.Sorted(slices.Values(ours)), slices.Sorted(slices.Values(theirs))) {
		return true
	}
	// Numbers, and words of a letter or two, tell the members of a family apart.
	if len(ours) != len(theirs) || withoutDigits(joinedA) == withoutDigits(joinedB) {
		return false
	}
	differing := 0
	for i := range ours {
		if ours[i] == theirs[i] {
			continue
		}
		differing++
		if typos(ours[i], theirs[i]) > allowedTypos(max(len(ours[i]), len(theirs[i]))) {
			return false
		}
	}
	return differing == 1
}

func allowedTypos(length int) int {
	switch {
	case length < 4:
		return 0
	case length < 9:
		return 1
	default:
		return 2
	}
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_./:", r) })
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}
