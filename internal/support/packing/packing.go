// Package packing lays a tree out in one string. That takes a fraction of the memory of its nodes, holds no pointer
// for the garbage collector to follow, and is far quicker to unpack than YAML is to parse.
//
// A node is what its user writes of it, and then its children. Any subtree can be skipped or unpacked by itself.
package packing

import "encoding/binary"

// Writer packs a tree. The zero value is ready for use.
type Writer struct {
	Data []byte
	// nodes counts the children written so far, at all depths.
	nodes int
}

// Reset starts a new tree in the same memory.
func (w *Writer) Reset() { w.Data, w.nodes = w.Data[:0], 0 }

// Number writes one that is not negative.
func (w *Writer) Number(value int) {
	// Nearly all take one byte.
	if value < 0x80 {
		w.Data = append(w.Data, byte(value))
		return
	}
	w.Data = binary.AppendUvarint(w.Data, uint64(value))
}

// Text writes a string.
func (w *Writer) Text(text string) {
	w.Number(len(text))
	w.Data = append(w.Data, text...)
}

// sizesBytes is the room for two sizes of a node's children: in nodes at all depths, and in bytes.
const sizesBytes = 8

// Children ends a node. It calls write for each child.
func (w *Writer) Children(count int, write func(i int)) {
	w.Number(count)
	if count == 0 {
		return
	}
	sizesAt, nodesBefore := len(w.Data), w.nodes
	w.Data = append(w.Data, make([]byte, sizesBytes)...)
	w.nodes += count
	for i := range count {
		write(i)
	}
	binary.LittleEndian.PutUint32(w.Data[sizesAt:], uint32(w.nodes-nodesBefore))
	binary.LittleEndian.PutUint32(w.Data[sizesAt+4:], uint32(len(w.Data)-sizesAt-sizesBytes))
}

// Reader reads what a Writer wrote, in the same order.
type Reader struct {
	data string
	at   int
}

// NewReader returns a reader at the start of a node.
func NewReader(packed string) *Reader { return &Reader{data: packed} }

// Rest returns what has not been read.
func (r *Reader) Rest() string { return r.data[r.at:] }

// Number reads a number.
func (r *Reader) Number() (value int) {
	// This is binary.Uvarint, in few enough steps for the compiler to inline it. Every field of every node needs it.
	for shift := 0; ; shift += 7 {
		next := r.data[r.at]
		r.at++
		value |= int(next&0x7f) << shift
		if next < 0x80 {
			return value
		}
	}
}

// Text reads a string, which shares the packed form's memory.
func (r *Reader) Text() string { return r.Take(r.Number()) }

// Take reads some bytes.
func (r *Reader) Take(size int) string {
	r.at += size
	return r.data[r.at-size : r.at]
}

// Children describes those of a node.
type Children struct {
	// Count is their number. Nodes includes their own children, at all depths.
	Count, Nodes int
	// Bytes is how much to Take in order to skip them.
	Bytes int
}

// Children reads the end of a node. The children come next.
func (r *Reader) Children() Children {
	count := r.Number()
	if count == 0 {
		return Children{}
	}
	sizes := []byte(r.Take(sizesBytes))
	return Children{count, int(binary.LittleEndian.Uint32(sizes)), int(binary.LittleEndian.Uint32(sizes[4:]))}
}

// Pool hands out the nodes of one tree from one allocation.
type Pool[T any] struct{ free []T }

// Take returns room for the children. The first call must be for the root's.
func (p *Pool[T]) Take(children Children) []T {
	if children.Count == 0 {
		return nil
	}
	if p.free == nil {
		p.free = make([]T, children.Nodes)
	}
	taken := p.free[:children.Count:children.Count]
	p.free = p.free[children.Count:]
	return taken
}
