// Package nearest finds the name that someone probably meant.
package nearest

import (
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// maxLength is that of the longest word that is looked for. The distance of two takes the product of their lengths.
const maxLength = 320

// To returns the candidate closest to word, ignoring case, if it is close
// enough to be a typo. Ties go to the first in alphabetical order.
func To(word string, candidates []string) (string, bool) {
	if len(word) > maxLength {
		return "", false
	}
	folded := strings.ToLower(word)
	best, bestDistance := "", min(max(len(word)/3, 1)+1, 4)+1
	if len(word) < 5 {
		bestDistance = 2
	}
	for _, candidate := range candidates {
		if gap := len(candidate) - len(word); max(gap, -gap) > bestDistance {
			continue
		}
		distance := typos(folded, strings.ToLower(candidate))
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

// IsOneTypo reports whether two words differ by no more than their case and one typo.
func IsOneTypo(a, b string) bool { return typos(strings.ToLower(a), strings.ToLower(b)) <= 1 }

// typos is the edit distance, except that swapping two neighbours is one typo and not two.
func typos(a, b string) int {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] && a[i] == b[i+1] && a[i+1] == b[i] && a[:i] == b[:i] && a[i+2:] == b[i+2:] {
			return 1
		}
	}
	return levenshtein.ComputeDistance(a, b)
}

// CasedLike gives a name that is known only in lower case the capitals of a word that is spelt much like it.
func CasedLike(name, word string) string {
	cased, written := []rune(name), []rune(word)
	start := 0
	for ; start < min(len(cased), len(written)) && cased[start] == unicode.ToLower(written[start]); start++ {
		cased[start] = written[start]
	}
	for i, j := len(cased)-1, len(written)-1; min(i, j) >= start && cased[i] == unicode.ToLower(written[j]); i, j = i-1, j-1 {
		cased[i] = written[j]
	}
	if start < min(len(cased), len(written)) && unicode.IsUpper(written[start]) {
		cased[start] = unicode.ToUpper(cased[start])
	}
	return string(cased)
}
