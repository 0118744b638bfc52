// Package pattern holds an object to Kyverno's patterns, and resolves the anchors of its patches.
package pattern

import "strings"

// Anchor is the mark around a key of a pattern, such as =(image).
type Anchor uint8

// The anchors.
const (
	// Plain is a key without an anchor.
	Plain Anchor = iota
	// Conditional, (key), skips the enclosing map unless the value matches.
	Conditional
	// Global, <(key), skips the whole pattern unless the value matches.
	Global
	// Equality, =(key), checks the value only if the key is there.
	Equality
	// Existence, ^(key), asks for one matching item in a list.
	Existence
	// Negation, X(key), forbids the key.
	Negation
	// AddIfAbsent, +(key), patches a key that is not there.
	AddIfAbsent
)

var anchors = map[string]Anchor{
	"": Conditional, "<": Global, "=": Equality, "^": Existence, "X": Negation, "+": AddIfAbsent,
}

// ParseKey splits a key into its anchor and the name of its field.
func ParseKey(key string) (Anchor, string) {
	mark, rest, opened := strings.Cut(strings.TrimSpace(key), "(")
	name, closed := strings.CutSuffix(rest, ")")
	anchor, isAnchor := anchors[mark]
	if !opened || !closed || !isAnchor || name == "" {
		return Plain, key
	}
	return anchor, name
}

func (a Anchor) isCondition() bool { return a == Conditional || a == Global }

// hasAnchor reports whether a key anywhere in a pattern has an anchor that passes the test.
func hasAnchor(written any, test func(Anchor) bool) bool {
	switch written := written.(type) {
	case map[string]any:
		for key, value := range written {
			anchor, _ := ParseKey(key)
			if test(anchor) || hasAnchor(value, test) {
				return true
			}
		}
	case []any:
		for _, item := range written {
			if hasAnchor(item, test) {
				return true
			}
		}
	}
	return false
}
