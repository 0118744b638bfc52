package decode

import (
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// farthestPlacement is enough to reach a CronJob's pod spec from its spec.
const farthestPlacement = 4

// placement is a place where a misplaced field would be right.
type placement struct {
	path diag.Path
	// distance counts the levels up and down from where the field is.
	distance int
	// holder is the structure that takes the field, if the manifest has it.
	holder *tree.Node
	Shape  *Shape
}

// likelier prefers the nearer placement, then one that is written and lacks the field.
// Of those, a mistake of indentation comes from the last that starts before the field.
func (p placement) likelier(other placement, field *tree.Node) bool {
	rank := func(p placement) []int {
		switch start := p.holder.Position(); {
		case p.holder == nil:
			return []int{p.distance, 3}
		case p.holder.Get(field.Key) != nil:
			return []int{p.distance, 2}
		case start.Compare(field.Start) > 0:
			return []int{p.distance, 1}
		default:
			return []int{p.distance, 0, -int(start.Line), -int(start.Column)}
		}
	}
	return slices.Compare(rank(p), rank(other)) < 0
}

func (p placement) String() string {
	if len(p.path) == 1 {
		return "the top level of the object"
	}
	return strings.TrimSuffix(p.path[:len(p.path)-1].String(), ".")
}

// placementOf looks around the structure in hand for the nearest one that has a field of this name and type.
func (d *Decoder) placementOf(n *tree.Node) (best placement, found bool) {
	limit := farthestPlacement
	if slices.Contains([]string{"name", "key", "value", "type", "kind", "path", "spec", "port"}, n.Key) {
		limit = 1 // Such a name belongs in too many places.
	}
	var search func(path diag.Path, at *tree.Node, s *Shape, distance int)
	search = func(path diag.Path, at *tree.Node, s *Shape, distance int) {
		if s.Is(List) {
			// A field that is indented out of a list leaves its last item.
			last := max(len(at.Items())-1, 0)
			path, at, s = path.Index(last), at.At(diag.Path{}.Index(last)), s.Element
		}
		if !s.Is(Structure) || distance > limit || found && distance > best.distance {
			return
		}
		if m := s.Member(n.Key); m != nil && takes(m.Shape, n) && (!api.IsScalar(n) || d.index.Get(at, n.Key) == nil) {
			if candidate := (placement{path.Key(n.Key), distance, at, s}); !found || candidate.likelier(best, n) {
				best, found = candidate, true
			}
		}
		// Only one level is made up: deeper guesses are noise.
		if at == nil {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(s.Members())) {
			if m := s.Member(name); m.Shape.Form != Leaf && name != "status" {
				search(path.Key(name), d.index.Get(at, name), m.Shape, distance+1)
			}
		}
	}
	distance := 0
	for i, f := range slices.Backward(d.stack) {
		if f.Shape.Is(Structure) {
			search(pathOf(d.stack[:i+1]), f.node, f.Shape, distance)
			distance++
		}
	}
	return best, found
}

// maskMisplaced masks what a misplaced field leaves behind: its own place, perhaps an
// empty parent, and the fields below it that a wrong indent has drawn into it.
func (d *Decoder) maskMisplaced(p placement, field *tree.Node) {
	d.Masked.AddUnknown(p.path)
	parent := p.path[:len(p.path)-1]
	if p.holder.Kind() == tree.Null {
		d.Masked.AddUnknown(parent)
	}
	for _, drawn := range field.Fields() {
		if p.Shape.Member(drawn.Key) != nil && d.index.Get(p.holder, drawn.Key) == nil {
			d.Masked.AddUnknown(parent.Key(drawn.Key))
		}
	}
}

func takes(s *Shape, n *tree.Node) bool {
	switch n.Kind() {
	case tree.Null:
		return true
	case tree.List:
		return s.Form == List
	case tree.Map:
		return s.Form == Structure || s.Form == Map
	}
	return s.Form == Leaf
}
