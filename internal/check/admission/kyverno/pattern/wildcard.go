package pattern

import (
	"path"
	"slices"
	"strings"
)

// literal leaves only * and ? with a meaning for path.Match, and lets them match a slash.
var (
	literal = strings.NewReplacer(`\`, `\\`, `[`, `\[`, "/", "\x00")
	noSlash = strings.NewReplacer("/", "\x00")
)

// HasWildcard reports whether a text holds * or ?.
func HasWildcard(text string) bool { return strings.ContainsAny(text, "*?") }

// Wildcard matches a text against a pattern in which * is any text and ? any one character.
func Wildcard(pattern, text string) bool {
	if pattern == "*" {
		return true
	}
	if !HasWildcard(pattern) {
		return pattern == text
	}
	matches, _ := path.Match(literal.Replace(pattern), noSlash.Replace(text))
	return matches
}

// AnyWildcard reports whether one of the patterns matches the text.
func AnyWildcard(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Wildcard(pattern, text) })
}
