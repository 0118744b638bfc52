package secret

import (
	"regexp"
	"slices"
	"strings"
)

// Vocabulary is a set of words that are no secret, such as those of a chart's templates. It is for a
// message that may hold any value in any form, since nothing tells which values would have reached a Secret.
type Vocabulary map[string]bool

var wordOrSign = regexp.MustCompile(`[\pL\pN_]+|\S`)

// Add takes the words and the signs of a text.
func (v Vocabulary) Add(text string) {
	for _, word := range wordOrSign.FindAllString(text, -1) {
		v[word] = true
	}
}

var hasWord = regexp.MustCompile(`[\pL\pN]|^.{1,3}$`)

// Filter returns a text on one line, and hides each piece between spaces that has a word from elsewhere.
// It also hides each of the phrases, which might be made of common words alone.
func (v Vocabulary) Filter(text string, phrases []string) string {
	for _, phrase := range phrases {
		text = strings.ReplaceAll(text, phrase, Hidden)
	}
	pieces := strings.Fields(text)
	for i, piece := range pieces {
		isForeign := slices.ContainsFunc(wordOrSign.FindAllString(piece, -1), func(word string) bool { return !v[word] })
		if isForeign || !hasWord.MatchString(piece) {
			pieces[i] = Hidden
		}
	}
	// The number of pieces would tell of a value too.
	return strings.Join(slices.CompactFunc(pieces, func(a, b string) bool { return a == Hidden && b == Hidden }), " ")
}
