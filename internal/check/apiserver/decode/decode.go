// Package decode reads a manifest into the Go types of the server, as one release would.
package decode

import (
	"reflect"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// Decoder fills a Go value from a tree as the server's strict decoder would.
// Unlike that one it goes on after a fault, and fills in what was probably
// meant, so that validation finds the object's other faults and none that follows from this one.
type Decoder struct {
	api.Request
	Faults []api.Fault
	Masked Mask
	// Repeats are the list entries that have the key of an earlier one.
	Repeats []Repeat
	// Errors are the release's errors for values that the newest release's code would drop unseen.
	Errors []cause.Error
	// stack leads from the top of the object to the node in hand.
	stack []frame
	// guessing is set while decoding what was probably meant, whose faults are only counted.
	guessing   bool
	badGuesses int
	// lenient is set inside a value that the server decodes by itself, ignoring unknown fields.
	lenient bool
	index   tree.Index
	// mounts holds those of the object's pod by their volume, once a volume is dropped.
	mounts map[string][]diag.Path
}

type frame struct {
	step  diag.Step
	node  *tree.Node
	Shape *Shape
}

// New returns a decoder of the request's object.
func New(request api.Request) *Decoder {
	return &Decoder{Request: request, stack: make([]frame, 0, 12)}
}

// Root decodes the whole object. An invalid target only has it checked.
func (d *Decoder) Root(s *Shape, target reflect.Value) {
	d.enter(diag.Step{}, d.Object, s, target)
}

// At decodes the node at a path into a pointer to the table's type of that name.
func (d *Decoder) At(path diag.Path, name release.Type, pointer any) {
	d.stack = append(d.stack[:0], frame{node: d.Object})
	for i, step := range path[:len(path)-1] {
		d.stack = append(d.stack, frame{step: step, node: d.Object.At(path[:i+1])})
	}
	target := reflect.ValueOf(pointer).Elem()
	d.enter(path[len(path)-1], d.Object.At(path), ShapeOf(d.Release, name, target.Type()), target)
	d.stack = d.stack[:0]
}

func (d *Decoder) path() diag.Path { return pathOf(d.stack) }

func pathOf(stack []frame) diag.Path {
	path := make(diag.Path, len(stack)-1)
	for i := range path {
		path[i] = stack[i+1].step
	}
	return path
}

func (d *Decoder) add(fault api.Fault) {
	if d.guessing {
		d.badGuesses++
		return
	}
	d.Faults = append(d.Faults, fault)
}

// guess runs decode without reporting, and tells whether it met no fault.
func (d *Decoder) guess(decode func()) bool {
	wasGuessing, before := d.guessing, d.badGuesses
	d.guessing = true
	decode()
	d.guessing = wasGuessing
	return d.badGuesses == before
}

func (d *Decoder) enter(step diag.Step, n *tree.Node, s *Shape, target reflect.Value) {
	if !n.IsSet() {
		return
	}
	d.stack = append(d.stack, frame{step, n, s})
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(s.GoType))
		target = target.Elem()
	}
	if !d.decode(n, s, target) {
		d.wrongType(n, s, target)
	}
	d.stack = d.stack[:len(d.stack)-1]
}

// decode returns false if the node is not of the shape's type.
func (d *Decoder) decode(n *tree.Node, s *Shape, target reflect.Value) bool {
	switch {
	case s.Form == Leaf:
		return d.decodeLeaf(n, s, target)
	case s.Form == Structure && n.Kind() == tree.Map:
		d.decodeStructure(n, s, target)
	case s.Form == Map && n.Kind() == tree.Map:
		d.decodeMap(n, s, target)
	case s.Form == List && n.Kind() == tree.List:
		d.decodeList(n.Children, s, target)
	default:
		return false
	}
	return true
}

func (d *Decoder) decodeStructure(n *tree.Node, s *Shape, target reflect.Value) {
	members, unknown := s.Members(), 0
	for i := range n.Children {
		child := &n.Children[i]
		if m := members[child.Key]; m != nil {
			d.decodeMember(child, m, target)
		} else if !d.unknownField(child, s, target) {
			unknown++
		}
	}
	if unknown > 0 && unknown == len(n.Children) && !d.lenient {
		d.Masked.AddUnknown(d.path())
	}
}

func (d *Decoder) decodeMember(n *tree.Node, m *Member, structure reflect.Value) {
	var target reflect.Value
	switch gate := m.DroppedBy(d.Gates); {
	case !n.IsSet(), gate != "" && m.Name == "procMount" && n.Text == "Default":
		return
	case m.Name == "restartPolicy" && d.earlyRestartPolicy(n):
	case gate != "" && d.droppedField(m, gate):
	case !structure.IsValid():
	case m.index != nil:
		target = structure.FieldByIndex(m.index)
	case len(d.stack) > 2:
		// This part of a spec is spelt otherwise in the newest release, whose validation will miss the new fields.
		d.Masked.Add(d.path(), Field|MissingFields)
	}
	d.enter(diag.Step{Key: m.Name}, n, m.Shape, target)
	if (m.Keys != nil || m.IsSet) && !d.guessing && !d.lenient {
		d.checkEntries(n, m)
	}
}

func (d *Decoder) decodeList(items []tree.Node, s *Shape, target reflect.Value) {
	if target.IsValid() {
		target.Set(reflect.MakeSlice(s.GoType, len(items), len(items)))
	}
	for i := range items {
		var item reflect.Value
		if target.IsValid() {
			item = target.Index(i)
		}
		d.enter(diag.Step{Index: i, InList: true}, &items[i], s.Element, item)
	}
}

func (d *Decoder) decodeMap(n *tree.Node, s *Shape, target reflect.Value) {
	if !target.IsValid() {
		for i := range n.Children {
			d.enter(diag.Step{Key: n.Children[i].Key}, &n.Children[i], s.Element, target)
		}
		return
	}
	target.Set(reflect.MakeMapWithSize(s.GoType, len(n.Children)))
	key, value := reflect.New(s.GoType.Key()).Elem(), reflect.New(s.GoType.Elem()).Elem()
	for i := range n.Children {
		child, faults := &n.Children[i], len(d.Faults)+d.badGuesses
		key.SetString(child.Key)
		value.SetZero()
		d.enter(diag.Step{Key: child.Key}, child, s.Element, value)
		// A quantity that did not parse would be compared with others as zero.
		if s.Element.Name != release.Quantity || len(d.Faults)+d.badGuesses == faults {
			target.SetMapIndex(key, value)
		}
	}
}
