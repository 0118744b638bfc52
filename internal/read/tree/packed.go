package tree

import (
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/packing"
)

// Packed is a tree in about the space of its text, a sixth of what its nodes take. Equal trees pack to equal values.
// It is empty for an absent node.
type Packed string

// bareBit joins a node's kind.
const bareBit = 0x40

var writers = sync.Pool{New: func() any { return new(packing.Writer) }}

// Pack returns the tree's packed form.
func (n *Node) Pack() Packed {
	if n == nil {
		return ""
	}
	w := writers.Get().(*packing.Writer)
	defer writers.Put(w)
	w.Reset()
	n.pack(w)
	return Packed(w.Data)
}

func (n *Node) pack(w *packing.Writer) {
	flags := int(n.kind)
	if n.Bare {
		flags |= bareBit
	}
	w.Number(flags)
	for _, at := range [...]diag.Position{n.Start, n.ValueStart} {
		w.Number(int(at.Line))
		w.Number(int(at.Column))
	}
	w.Text(n.Key)
	w.Text(n.Text)
	w.Children(len(n.Children), func(i int) { n.Children[i].pack(w) })
}

// read fills in a node, all but its children.
func (n *Node) read(r *packing.Reader) packing.Children {
	flags := r.Number()
	n.kind, n.Bare = Kind(flags&^bareBit), flags&bareBit != 0
	n.Start = diag.Position{Line: int32(r.Number()), Column: int32(r.Number())}
	n.ValueStart = diag.Position{Line: int32(r.Number()), Column: int32(r.Number())}
	n.Key = r.Text()
	n.Text = r.Text()
	return r.Children()
}

// Unpack returns a new tree. Its strings share the packed form's memory.
func (p Packed) Unpack() *Node {
	if p == "" {
		return nil
	}
	root := &Node{}
	root.unpack(packing.NewReader(string(p)), &packing.Pool[Node]{})
	return root
}

func (n *Node) unpack(r *packing.Reader, nodes *packing.Pool[Node]) {
	n.Children = nodes.Take(n.read(r))
	for i := range n.Children {
		n.Children[i].unpack(r, nodes)
	}
}

// UnpackTo returns the top of the tree. Maps and lists at the given depth are empty.
func (p Packed) UnpackTo(depth int) *Node {
	if p == "" {
		return nil
	}
	root := &Node{}
	root.unpackTo(packing.NewReader(string(p)), depth)
	return root
}

func (n *Node) unpackTo(r *packing.Reader, depth int) {
	children := n.read(r)
	if depth == 0 || children.Count == 0 {
		r.Take(children.Bytes)
		return
	}
	n.Children = make([]Node, children.Count)
	for i := range n.Children {
		n.Children[i].unpackTo(r, depth-1)
	}
}

// Get follows keys through maps, and unpacks nothing.
func (p Packed) Get(keys ...string) Packed {
	for _, key := range keys {
		p = p.child(diag.Step{Key: key})
	}
	return p
}

// At follows a path, and unpacks nothing.
func (p Packed) At(path diag.Path) Packed {
	for _, step := range path {
		p = p.child(step)
	}
	return p
}

func (p Packed) child(step diag.Step) Packed {
	if p == "" {
		return ""
	}
	var parent Node
	r := packing.NewReader(string(p))
	count := parent.read(r).Count
	if step.InList != (parent.kind == List) {
		return ""
	}
	for i := range count {
		start := r.Rest()
		key := skip(r)
		if (step.InList && step.Index == i) || (!step.InList && step.Key == key) {
			return Packed(start[:len(start)-len(r.Rest())])
		}
	}
	return ""
}

// skip passes over a node with all below it, and returns its key.
func skip(r *packing.Reader) (key string) {
	// Its flags and its two positions.
	for range 5 {
		r.Number()
	}
	key = r.Text()
	r.Text()
	r.Take(r.Children().Bytes)
	return key
}

// Mentions reports whether a key or a scalar of the tree contains the text.
func (p Packed) Mentions(text string) bool {
	return p.Has(func(key, scalar string) bool { return strings.Contains(key, text) || strings.Contains(scalar, text) })
}

// Has reports whether some node's key and text are wanted. It unpacks nothing.
func (p Packed) Has(isWanted func(key, text string) bool) bool {
	var node Node
	for r := packing.NewReader(string(p)); r.Rest() != ""; {
		node.read(r)
		if isWanted(node.Key, node.Text) {
			return true
		}
	}
	return false
}
