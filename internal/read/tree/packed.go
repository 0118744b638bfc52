package tree

import (
	"encoding/binary"
	"sync"

	"github.com/knvet/knvet/internal/diag"
)

// Packed is a tree in about the space of its text, a sixth of what its nodes take.
// Unpacking is far quicker than parsing, and cannot fail. Equal trees pack to equal values.
type Packed string

const bareBit = 0x80

// Pack returns the tree's packed form.
func (n *Node) Pack() Packed {
	buffer := packBuffers.Get().(*[]byte)
	defer packBuffers.Put(buffer)
	*buffer = n.pack(binary.AppendUvarint((*buffer)[:0], uint64(n.count())))
	return Packed(*buffer)
}

var packBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (n *Node) count() int {
	total := 1
	for i := range n.Children {
		total += n.Children[i].count()
	}
	return total
}

func (n *Node) pack(data []byte) []byte {
	flags := byte(n.kind)
	if n.Bare {
		flags |= bareBit
	}
	data = append(data, flags)
	for _, number := range [...]int{
		int(n.Start.Line), int(n.Start.Column), int(n.ValueStart.Line), int(n.ValueStart.Column), len(n.Children), len(n.Key), len(n.Text),
	} {
		data = binary.AppendUvarint(data, uint64(number))
	}
	data = append(append(data, n.Key...), n.Text...)
	for i := range n.Children {
		data = n.Children[i].pack(data)
	}
	return data
}

// Unpack returns a new tree. Its strings share the packed form's memory.
func (p Packed) Unpack() *Node {
	u := unpacker{rest: string(p)}
	u.free = make([]Node, u.number())
	root := &u.take(1)[0]
	u.fill(root)
	return root
}

type unpacker struct {
	rest string
	free []Node
}

func (u *unpacker) fill(n *Node) {
	flags := u.text(1)[0]
	n.kind, n.Bare = Kind(flags&^bareBit), flags&bareBit != 0
	n.Start = diag.Position{Line: int32(u.number()), Column: int32(u.number())}
	n.ValueStart = diag.Position{Line: int32(u.number()), Column: int32(u.number())}
	children, key, text := u.number(), u.number(), u.number()
	n.Key, n.Text = u.text(key), u.text(text)
	if children > 0 {
		n.Children = u.take(children)
	}
	for i := range n.Children {
		u.fill(&n.Children[i])
	}
}

func (u *unpacker) number() int {
	value, size := binary.Uvarint([]byte(u.rest[:min(len(u.rest), binary.MaxVarintLen64)]))
	u.rest = u.rest[size:]
	return int(value)
}

func (u *unpacker) text(size int) (text string) {
	text, u.rest = u.rest[:size], u.rest[size:]
	return text
}

func (u *unpacker) take(count int) (nodes []Node) {
	nodes, u.free = u.free[:count:count], u.free[count:]
	return nodes
}
