package apiserver

import (
	"reflect"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// decoder fills a Go value from a tree as the server's strict decoder would.
// Unlike that one it goes on after a fault, and fills in what was probably
// meant, so that validation finds the object's other faults and no echo of this one.
type decoder struct {
	Request
	faults []Fault
	doubts doubts
	// repeats are the list entries that have the key of an earlier one.
	repeats []repeat
	// errs are the release's errors for values that the newest release's code would drop unseen.
	errs field.ErrorList
	// tolerated are the errors that the release overlooks in this object, but not in the pods made from it.
	tolerated map[*field.Error]bool
	// stack leads from the top of the object to the node in hand.
	stack []frame
	// guessing is set while decoding what was probably meant, whose faults are only counted.
	guessing   bool
	badGuesses int
	// lenient is set inside a value that the server decodes by itself, ignoring unknown fields.
	lenient bool
	index   tree.Index
}

type frame struct {
	step  diag.Step
	node  *tree.Node
	shape *shape
}

func newDecoder(request Request) *decoder {
	return &decoder{Request: request, stack: make([]frame, 0, 12)}
}

// decodeRoot decodes the whole object. An invalid target only has it checked.
func (d *decoder) decodeRoot(s *shape, target reflect.Value) {
	d.enter(diag.Step{}, d.Object, s, target)
}

// decodeAt decodes the node at a path into a pointer to the table's type of that name.
func (d *decoder) decodeAt(path diag.Path, name release.Type, pointer any) {
	d.stack = append(d.stack[:0], frame{node: d.Object})
	for i, step := range path[:len(path)-1] {
		d.stack = append(d.stack, frame{step: step, node: d.Object.At(path[:i+1])})
	}
	target := reflect.ValueOf(pointer).Elem()
	d.enter(path[len(path)-1], d.Object.At(path), shapeOf(d.Release, name, target.Type()), target)
	d.stack = d.stack[:0]
}

func (d *decoder) path() diag.Path { return pathOf(d.stack) }

func pathOf(stack []frame) diag.Path {
	path := make(diag.Path, len(stack)-1)
	for i := range path {
		path[i] = stack[i+1].step
	}
	return path
}

func (d *decoder) add(fault Fault) {
	if d.guessing {
		d.badGuesses++
		return
	}
	d.faults = append(d.faults, fault)
}

// guess runs decode without reporting, and tells whether it met no fault.
func (d *decoder) guess(decode func()) bool {
	wasGuessing, before := d.guessing, d.badGuesses
	d.guessing = true
	decode()
	d.guessing = wasGuessing
	return d.badGuesses == before
}

func (d *decoder) enter(step diag.Step, n *tree.Node, s *shape, target reflect.Value) {
	if !n.IsSet() {
		return
	}
	d.stack = append(d.stack, frame{step, n, s})
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(s.goType))
		target = target.Elem()
	}
	if !d.decode(n, s, target) {
		d.wrongType(n, s, target)
	}
	d.stack = d.stack[:len(d.stack)-1]
}

// decode returns false if the node is not of the shape's type.
func (d *decoder) decode(n *tree.Node, s *shape, target reflect.Value) bool {
	switch {
	case s.form == leafForm:
		return d.decodeLeaf(n, s, target)
	case s.form == structureForm && n.Kind() == tree.Map:
		d.decodeStructure(n, s, target)
	case s.form == mapForm && n.Kind() == tree.Map:
		d.decodeMap(n, s, target)
	case s.form == listForm && n.Kind() == tree.List:
		d.decodeList(n.Children, s, target)
	default:
		return false
	}
	return true
}

func (d *decoder) decodeStructure(n *tree.Node, s *shape, target reflect.Value) {
	members, unknown := s.members(), 0
	for i := range n.Children {
		child := &n.Children[i]
		if m := members[child.Key]; m != nil {
			d.decodeMember(child, m, target)
		} else if !d.unknownField(child, s, target) {
			unknown++
		}
	}
	if unknown > 0 && unknown == len(n.Children) && !d.lenient {
		d.doubts.lose(d.path())
	}
}

func (d *decoder) decodeMember(n *tree.Node, m *member, structure reflect.Value) {
	var target reflect.Value
	switch {
	case !n.IsSet(), m.Gate != "" && m.Name == "procMount" && n.Text == "Default":
		return
	case m.Name == "restartPolicy" && d.earlyRestartPolicy(n):
	case m.Gate != "" && d.droppedField(m):
	case !structure.IsValid():
	case m.index != nil:
		target = structure.FieldByIndex(m.index)
	case len(d.stack) > 2:
		// This part of a spec is spelt otherwise in the newest release, whose validation will miss the new fields.
		d.doubts.add(d.path(), doubtItself|doubtGaps)
	}
	d.enter(diag.Step{Key: m.Name}, n, m.shape, target)
	if (m.Keys != nil || m.IsSet) && !d.guessing && !d.lenient {
		d.checkEntries(n, m)
	}
}

func (d *decoder) decodeList(items []tree.Node, s *shape, target reflect.Value) {
	if target.IsValid() {
		target.Set(reflect.MakeSlice(s.goType, len(items), len(items)))
	}
	for i := range items {
		var item reflect.Value
		if target.IsValid() {
			item = target.Index(i)
		}
		d.enter(diag.Step{Index: i, InList: true}, &items[i], s.element, item)
	}
}

func (d *decoder) decodeMap(n *tree.Node, s *shape, target reflect.Value) {
	if !target.IsValid() {
		for i := range n.Children {
			d.enter(diag.Step{Key: n.Children[i].Key}, &n.Children[i], s.element, target)
		}
		return
	}
	target.Set(reflect.MakeMapWithSize(s.goType, len(n.Children)))
	key, value := reflect.New(s.goType.Key()).Elem(), reflect.New(s.goType.Elem()).Elem()
	for i := range n.Children {
		child, faults := &n.Children[i], len(d.faults)+d.badGuesses
		key.SetString(child.Key)
		value.SetZero()
		d.enter(diag.Step{Key: child.Key}, child, s.element, value)
		// A quantity that did not parse would be compared with others as zero.
		if s.element.name != release.Quantity || len(d.faults)+d.badGuesses == faults {
			target.SetMapIndex(key, value)
		}
	}
}
