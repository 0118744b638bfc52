package tree

import (
	"encoding/json"
	"fmt"

	kjson "sigs.k8s.io/json"
)

// Plain returns the node as Kubernetes' unstructured content: map[string]any,
// []any, string, int64, float64, bool or nil.
func (n *Node) Plain() any {
	switch n.Kind() {
	case Bool:
		return n.Bool()
	case Int:
		return n.Int()
	case Float:
		return n.Float()
	case String:
		return n.Text
	case List:
		items := make([]any, len(n.Children))
		for i := range n.Children {
			items[i] = n.Children[i].Plain()
		}
		return items
	case Map:
		return n.Object()
	default:
		return nil
	}
}

// Object is Plain for a map. Any other kind gives an empty map.
func (n *Node) Object() map[string]any {
	fields := n.Fields()
	object := make(map[string]any, len(fields))
	for i := range fields {
		object[fields[i].Key] = fields[i].Plain()
	}
	return object
}

// Decode fills a Go value by way of JSON, as Kubernetes does: keys match by
// case and unknown ones are ignored. It is too slow to call on every object.
func (n *Node) Decode(into any) error {
	data, err := json.Marshal(n.Plain())
	if err != nil {
		return err
	}
	return kjson.UnmarshalCaseSensitivePreserveInts(data, into)
}

// From returns the tree of a value that encodes as JSON. Its positions mean nothing.
func From(value any) (*Node, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("encoding a %T: %w", value, err)
	}
	root, _, err := ParseJSON(data)
	return root, err
}
