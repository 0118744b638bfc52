package apiserver

import (
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// farthestHome is enough to reach a CronJob's pod spec from its spec.
const farthestHome = 4

// home is a place where a misplaced field would be right.
type home struct {
	path diag.Path
	// distance counts the levels up and down from where the field is.
	distance int
	// holder is the structure that takes the field, if the manifest has it.
	holder *tree.Node
	shape  *shape
}

// likelier prefers the nearer home, then one that is written and lacks the field.
// Of those, a slip of indentation comes from the last that starts before the field.
func (h home) likelier(other home, field *tree.Node) bool {
	rank := func(h home) []int {
		switch start := h.holder.Position(); {
		case h.holder == nil:
			return []int{h.distance, 3}
		case h.holder.Get(field.Key) != nil:
			return []int{h.distance, 2}
		case start.Compare(field.Start) > 0:
			return []int{h.distance, 1}
		default:
			return []int{h.distance, 0, -int(start.Line), -int(start.Column)}
		}
	}
	return slices.Compare(rank(h), rank(other)) < 0
}

func (h home) String() string {
	if len(h.path) == 1 {
		return "the top level of the object"
	}
	return strings.TrimSuffix(h.path[:len(h.path)-1].String(), ".")
}

// homeOf looks around the structure in hand for the nearest one that has a field of this name and type.
func (d *decoder) homeOf(n *tree.Node) (best home, found bool) {
	limit := farthestHome
	if slices.Contains([]string{"name", "key", "value", "type", "kind", "path", "spec", "port"}, n.Key) {
		limit = 1 // Such a name is at home in too many places.
	}
	var search func(path diag.Path, at *tree.Node, s *shape, distance int)
	search = func(path diag.Path, at *tree.Node, s *shape, distance int) {
		if s.is(listForm) {
			// A field that slips out of a list leaves its last item.
			last := max(len(at.Items())-1, 0)
			path, at, s = path.Index(last), at.At(diag.Path{}.Index(last)), s.element
		}
		if !s.is(structureForm) || distance > limit || found && distance > best.distance {
			return
		}
		if m := s.member(n.Key); m != nil && takes(m.shape, n) && (!isScalar(n) || d.index.Get(at, n.Key) == nil) {
			if candidate := (home{path.Key(n.Key), distance, at, s}); !found || candidate.likelier(best, n) {
				best, found = candidate, true
			}
		}
		// Only one level is made up: deeper guesses are noise.
		if at == nil {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(s.members())) {
			if m := s.member(name); m.shape.form != leafForm && name != "status" {
				search(path.Key(name), d.index.Get(at, name), m.shape, distance+1)
			}
		}
	}
	distance := 0
	for i, f := range slices.Backward(d.stack) {
		if f.shape.is(structureForm) {
			search(pathOf(d.stack[:i+1]), f.node, f.shape, distance)
			distance++
		}
	}
	return best, found
}

// doubtHome records what a misplaced field leaves behind: its own place, perhaps an
// empty parent, and the fields below it that a wrong indent has drawn into it.
func (d *decoder) doubtHome(h home, field *tree.Node) {
	d.doubts.lose(h.path)
	parent := h.path[:len(h.path)-1]
	if h.holder.Kind() == tree.Null {
		d.doubts.lose(parent)
	}
	for _, drawn := range field.Fields() {
		if h.shape.member(drawn.Key) != nil && d.index.Get(h.holder, drawn.Key) == nil {
			d.doubts.lose(parent.Key(drawn.Key))
		}
	}
}

func takes(s *shape, n *tree.Node) bool {
	switch n.Kind() {
	case tree.Null:
		return true
	case tree.List:
		return s.form == listForm
	case tree.Map:
		return s.form == structureForm || s.form == mapForm
	}
	return s.form == leafForm
}
