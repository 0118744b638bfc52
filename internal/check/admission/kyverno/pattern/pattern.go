package pattern

import (
	"maps"
	"slices"
	"strings"
)

// Pattern is a pattern whose keys have been parsed and put in Kyverno's order. It is safe for concurrent use.
type Pattern struct {
	// written holds numbers as float64. Any value in it may be unknown.
	written any
	// anchored are checked before others.
	anchored, others []field
	items            []*Pattern
	// maySkip is set if there is a condition anywhere inside.
	maySkip, hasAnchors bool
}

type field struct {
	anchor Anchor
	name   string
	// isWildcard is set for a label or annotation such as example.com/*.
	isWildcard bool
	*Pattern
}

// New parses a pattern whose variables have been replaced.
func New(written any) *Pattern { return parse(written, "", "") }

// parse takes the names of the two fields that lead to the value.
func parse(written any, grandparent, parent string) *Pattern {
	p := &Pattern{written: written}
	switch written := written.(type) {
	case []any:
		for _, item := range written {
			child := New(item)
			p.items = append(p.items, child)
			p.inherit(Plain, child)
		}
	case map[string]any:
		allowsWildcards := grandparent == "metadata" && (parent == "labels" || parent == "annotations")
		for _, key := range slices.Sorted(maps.Keys(written)) {
			anchor, name := ParseKey(key)
			p.add(field{anchor, name, allowsWildcards && HasWildcard(name), parse(written[key], parent, name)})
		}
	}
	return p
}

func (p *Pattern) add(f field) {
	p.inherit(f.anchor, f.Pattern)
	switch {
	case f.anchor != Plain && f.anchor != Global:
		p.anchored = append(p.anchored, f)
	case f.anchor == Global || f.hasAnchors:
		p.others = slices.Insert(p.others, 0, f)
	default:
		p.others = append(p.others, f)
	}
}

func (p *Pattern) inherit(anchor Anchor, child *Pattern) {
	p.maySkip = p.maySkip || anchor.isCondition() || child.maySkip
	p.hasAnchors = p.hasAnchors || anchor != Plain || child.hasAnchors
}

// keysIn returns the keys of an object that the field may stand for.
func (f field) keysIn(object map[string]any) []string {
	var keys []string
	if f.isWildcard {
		for key := range object {
			if Wildcard(f.name, key) {
				keys = append(keys, key)
			}
		}
	}
	if len(keys) == 0 {
		return []string{f.name}
	}
	slices.SortFunc(keys, strings.Compare)
	return keys
}
