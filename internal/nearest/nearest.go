// Package nearest finds the name that someone probably meant.
package nearest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// To returns the candidate closest to word, ignoring case, if it is close
// enough to be a slip of the hand. Ties go to the first in alphabetical order.
func To(word string, candidates []string) (string, bool) {
	folded := strings.ToLower(word)
	best, bestDistance := "", min(max(len(word)/3, 1)+1, 4)+1
	if len(word) < 5 {
		bestDistance = 2
	}
	for _, candidate := range candidates {
		if gap := len(candidate) - len(word); max(gap, -gap) > bestDistance {
			continue
		}
		distance := levenshtein.ComputeDistance(folded, strings.ToLower(candidate))
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}
