package kustomize

import (
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/knvet/knvet/internal/support/packing"
)

// packed is a resource in a tenth of the memory that its nodes take.
// It keeps what a tree.Packed does not, and kustomize acts on: tags, styles, comments and shared nodes.
type packed string

// A packed node starts with its kind, and these bits.
const (
	// created marks a node that a transformer made. Only such a node can stand in several
	// places, as a label's value does, and kustomize then changes it in all of them at once.
	created = 1 << (5 + iota)
	commented
	// repeated is followed only by the node's position among those created.
	repeated
)

type packer struct {
	packing.Writer
	created map[*yaml.Node]int
}

// pack returns bytes that are valid until the next call.
func (p *packer) pack(r *resource.Resource) []byte {
	p.Reset()
	p.created = map[*yaml.Node]int{}
	p.node(r.Document())
	return p.Data
}

func (p *packer) node(node *yaml.Node) {
	flags := int(node.Kind)
	if node.Line == 0 {
		if position, seen := p.created[node]; seen {
			p.Number(repeated)
			p.Number(position)
			return
		}
		flags |= created
		p.created[node] = len(p.created)
	}
	if node.HeadComment != "" || node.LineComment != "" || node.FootComment != "" {
		flags |= commented
	}
	p.Number(flags)
	p.Number(int(node.Style))
	p.Text(node.Tag)
	p.Text(node.Value)
	if flags&commented != 0 {
		// A comment may hold a schema that steers a merge.
		p.Text(node.HeadComment)
		p.Text(node.LineComment)
		p.Text(node.FootComment)
	}
	p.Children(len(node.Content), func(i int) { p.node(node.Content[i]) })
}

func (p packed) unpack() *resource.Resource {
	u := unpacker{Reader: packing.NewReader(string(p))}
	return &resource.Resource{RNode: *yaml.NewRNode(u.node(&yaml.Node{}))}
}

type unpacker struct {
	*packing.Reader
	nodes   packing.Pool[yaml.Node]
	links   packing.Pool[*yaml.Node]
	created []*yaml.Node
}

// node fills in and returns the empty node that it is given, unless it meets one that it has made before.
func (u *unpacker) node(node *yaml.Node) *yaml.Node {
	flags := u.Number()
	if flags == repeated {
		return u.created[u.Number()]
	}
	node.Kind, node.Style = yaml.Kind(flags&(created-1)), yaml.Style(u.Number())
	if flags&created != 0 {
		u.created = append(u.created, node)
	} else {
		node.Line = 1
	}
	node.Tag, node.Value = u.Text(), u.Text()
	if flags&commented != 0 {
		node.HeadComment, node.LineComment, node.FootComment = u.Text(), u.Text(), u.Text()
	}
	children := u.Children()
	nodes := u.nodes.Take(children)
	node.Content = u.links.Take(children)
	for i := range nodes {
		node.Content[i] = u.node(&nodes[i])
	}
	return node
}
