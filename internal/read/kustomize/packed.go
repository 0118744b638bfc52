package kustomize

import (
	"encoding/binary"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// packed is a resource in a tenth of the memory that its nodes take, with no pointer
// for the garbage collector to follow. Unpacking it is far quicker than parsing.
type packed string

// A packed node starts with its kind, and these bits.
const (
	// created marks a node that a transformer made. Only such a node can stand in several
	// places, as a label's value does, and kustomize then changes it in all of them at once.
	created = 1 << (5 + iota)
	// repeated is followed only by the node's position among those created.
	repeated
	commented
)

type packer struct {
	data    []byte
	nodes   uint32
	links   uint32
	created map[*yaml.Node]int
}

// pack returns bytes that are valid until the next call.
func (p *packer) pack(r *resource.Resource) []byte {
	*p = packer{data: p.data[:0], created: map[*yaml.Node]int{}}
	p.node(r.Document())
	p.data = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(p.data, p.nodes), p.links)
	return p.data
}

func (p *packer) node(node *yaml.Node) {
	head := byte(node.Kind)
	if node.Line == 0 {
		if position, seen := p.created[node]; seen {
			p.data = binary.AppendUvarint(append(p.data, repeated), uint64(position))
			return
		}
		head, p.created[node] = head|created, len(p.created)
	}
	if node.HeadComment != "" || node.LineComment != "" || node.FootComment != "" {
		head |= commented
	}
	p.data = append(p.data, head, byte(node.Style))
	p.text(node.Tag)
	p.text(node.Value)
	if head&commented != 0 {
		// A comment may hold a schema that steers a merge.
		p.text(node.HeadComment)
		p.text(node.LineComment)
		p.text(node.FootComment)
	}
	p.data, p.nodes, p.links = binary.AppendUvarint(p.data, uint64(len(node.Content))), p.nodes+1, p.links+uint32(len(node.Content))
	for _, child := range node.Content {
		p.node(child)
	}
}

func (p *packer) text(text string) {
	p.data = append(binary.AppendUvarint(p.data, uint64(len(text))), text...)
}

func (p packed) unpack() *resource.Resource {
	counts := []byte(p[len(p)-8:])
	u := unpacker{
		rest:  string(p),
		nodes: make([]yaml.Node, binary.LittleEndian.Uint32(counts)), links: make([]*yaml.Node, binary.LittleEndian.Uint32(counts[4:])),
	}
	return &resource.Resource{RNode: *yaml.NewRNode(u.node())}
}

type unpacker struct {
	rest           string
	nodes          []yaml.Node
	links, created []*yaml.Node
}

func (u *unpacker) node() *yaml.Node {
	head := u.take(1)[0]
	if head == repeated {
		return u.created[u.number()]
	}
	node := &u.nodes[0]
	u.nodes, node.Kind, node.Style = u.nodes[1:], yaml.Kind(head&(created-1)), yaml.Style(u.take(1)[0])
	if head&created != 0 {
		u.created = append(u.created, node)
	} else {
		node.Line = 1
	}
	node.Tag, node.Value = u.text(), u.text()
	if head&commented != 0 {
		node.HeadComment, node.LineComment, node.FootComment = u.text(), u.text(), u.text()
	}
	if count := u.number(); count > 0 {
		node.Content, u.links = u.links[:count:count], u.links[count:]
		for i := range node.Content {
			node.Content[i] = u.node()
		}
	}
	return node
}

func (u *unpacker) number() (value int) {
	for shift := 0; ; shift += 7 {
		digit := u.take(1)[0]
		if value |= int(digit&0x7f) << shift; digit < 0x80 {
			return value
		}
	}
}

func (u *unpacker) text() string { return u.take(u.number()) }

func (u *unpacker) take(size int) (text string) {
	text, u.rest = u.rest[:size], u.rest[size:]
	return text
}
