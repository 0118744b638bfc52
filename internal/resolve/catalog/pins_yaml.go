package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/knvet/knvet/internal/read/tree"
)

// compactYAML returns a definition in few lines, which change only where the definition does.
func compactYAML(definition *tree.Node) *yaml.Node {
	root, s := yamlOf(definition), &sharing{digests: map[*yaml.Node]digest{}, first: map[digest]*yaml.Node{}}
	s.measure(root)
	s.share(root)
	return root
}

// yamlOf sorts keys, and takes one line for each schema that has no fields of its own.
func yamlOf(n *tree.Node) *yaml.Node {
	switch n.Kind() {
	case tree.String:
		return yamlString(n.Text)
	case tree.List, tree.Map:
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: n.Text}
	}
	node := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	children := n.Children
	if n.Kind() == tree.Map {
		node.Kind = yaml.MappingNode
		children = slices.SortedFunc(slices.Values(children), func(a, b tree.Node) int { return cmp.Compare(a.Key, b.Key) })
	}
	for i := range children {
		child := yamlOf(&children[i])
		if n.Kind() == tree.Map {
			node.Content = append(node.Content, yamlString(children[i].Key))
		}
		node.Content = append(node.Content, child)
		isBlock := child.Kind != yaml.ScalarNode && child.Style != yaml.FlowStyle
		if isBlock || n.Key == "properties" || n.Key == "x-kubernetes-validations" {
			node.Style = 0
		}
	}
	return node
}

func yamlString(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if strings.ContainsAny(text, "\n\t") || text == "<<" {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// sharing writes a part that repeats, such as a Pod's affinity, once with an anchor and from then on as an alias.
type sharing struct {
	digests map[*yaml.Node]digest
	first   map[digest]*yaml.Node
	// nodes and bytes count what the aliases so far stand for, which readers limit.
	nodes, bytes int
}

// digest identifies the content of a node, and gives its size.
type digest struct {
	sum          [sha256.Size]byte
	nodes, bytes int
}

// leastShared is the fewest nodes that are worth an alias.
const leastShared = 24

func (s *sharing) measure(node *yaml.Node) digest {
	d, content := digest{nodes: 1, bytes: len(node.Value)}, fmt.Appendf(nil, "%d %s %q", node.Kind, node.Tag, node.Value)
	for _, child := range node.Content {
		part := s.measure(child)
		d.nodes, d.bytes, content = d.nodes+part.nodes, d.bytes+part.bytes, append(content, part.sum[:]...)
	}
	d.sum = sha256.Sum256(content)
	s.digests[node] = d
	return d
}

func (s *sharing) share(parent *yaml.Node) {
	for i, node := range parent.Content {
		d := s.digests[node]
		switch first := s.first[d]; {
		case d.nodes < leastShared:
		case first == nil:
			s.first[d] = node
			s.share(node)
		case s.nodes+d.nodes <= tree.MaxAliasNodes && s.bytes+d.bytes <= tree.MaxAliasBytes:
			s.nodes, s.bytes = s.nodes+d.nodes, s.bytes+d.bytes
			first.Anchor = hex.EncodeToString(d.sum[:6])
			parent.Content[i] = &yaml.Node{Kind: yaml.AliasNode, Value: first.Anchor, Alias: first}
		}
	}
}
