package tree

import (
	"bytes"

	"go.yaml.in/yaml/v3"
)

// CheckLimits reports whether a document is safe to hand to another parser. Its error is
// a LimitError, or a *SyntaxError for an alias cycle. Other faults are left to that parser.
func CheckLimits(data []byte) error {
	if err := checkSize(data); err != nil {
		return err
	}
	var root yaml.Node
	if !mayHaveAlias(data) || yaml.Unmarshal(data, &root) != nil {
		return nil
	}
	e := expansion{sizes: map[*yaml.Node]size{}}
	_, err := e.measure(&root)
	return err
}

// mayHaveAlias spares most documents a parse: it reports whether some name follows both an & and a *.
func mayHaveAlias(data []byte) bool {
	anchors := namesAfter(data, '&')
	if len(anchors) == 0 {
		return false
	}
	for name := range namesAfter(data, '*') {
		if anchors[name] {
			return true
		}
	}
	return false
}

func namesAfter(data []byte, mark byte) map[string]bool {
	names := map[string]bool{}
	for i := bytes.IndexByte(data, mark); i >= 0; i = bytes.IndexByte(data, mark) {
		rest := bytes.TrimLeft(data[i+1:], "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
		if name := data[i+1 : len(data)-len(rest)]; len(name) > 0 {
			names[string(name)] = true
		}
		data = rest
	}
	return names
}

type size struct{ nodes, bytes int }

// expansion measures what aliases add to a document, without expanding them.
type expansion struct {
	// sizes are those of the anchors that have ended.
	sizes map[*yaml.Node]size
	added size
}

func (e *expansion) measure(node *yaml.Node) (size, error) {
	if node.Kind == yaml.AliasNode {
		target, ended := e.sizes[node.Alias]
		e.added = size{e.added.nodes + target.nodes, e.added.bytes + target.bytes}
		switch {
		case !ended:
			return target, &SyntaxError{positionOf(node), AliasCycle}
		case e.added.nodes > MaxAliasNodes || e.added.bytes > MaxAliasBytes:
			return target, errTooManyAliases
		}
		return target, nil
	}
	total := size{1, len(node.Value)}
	for _, child := range node.Content {
		inner, err := e.measure(child)
		if err != nil {
			return total, err
		}
		total = size{total.nodes + inner.nodes, total.bytes + inner.bytes}
	}
	if node.Anchor != "" {
		e.sizes[node] = total
	}
	return total, nil
}
