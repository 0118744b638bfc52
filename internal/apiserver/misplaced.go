package apiserver

import (
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/finding"
	"github.com/knvet/knvet/internal/tree"
)

// farthestHome is enough to reach a CronJob's pod spec from its spec.
const farthestHome = 4

// home is a place where a misplaced field would be right.
type home struct {
	path finding.Path
	// distance counts the levels up and down from where the field is.
	distance int
	// exists tells whether the manifest already has the structure that takes the field.
	exists bool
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
	var search func(path finding.Path, at *tree.Node, s *shape, distance int)
	search = func(path finding.Path, at *tree.Node, s *shape, distance int) {
		if s.is(listForm) {
			path, at, s = path.Index(0), at.At(finding.Path{{InList: true}}), s.element
		}
		if !s.is(structureForm) || distance > limit || found && distance > best.distance {
			return
		}
		if m := s.member(n.Key); m != nil && takes(m.shape, n) && (!isScalar(n) || d.index.Get(at, n.Key) == nil) {
			if candidate := (home{path.Key(n.Key), distance, at != nil}); !found || distance < best.distance || candidate.exists && !best.exists {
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
