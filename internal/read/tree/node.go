// Package tree holds one document as an applier would send it to a cluster:
// aliases and merge keys resolved, each scalar typed, each node with its position.
package tree

import (
	"strconv"

	"github.com/knvet/knvet/internal/diag"
)

// Kind is the JSON type of a node.
type Kind uint8

// The kinds. Absent is the kind of a nil node.
const (
	Absent Kind = iota
	Null
	Bool
	// Int is any number that reaches the server as a 64-bit integer, 1.0 and 1e3 included.
	Int
	Float
	String
	List
	Map
)

// String names the kind for a message: "a list".
func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "a number", "a string", "a list", "a map"}[k]
}

// Node is a value. A nil *Node is an absent one, and all methods accept it.
// Trees are shared between goroutines: never change one.
type Node struct {
	// Key is the node's key, if its parent is a map.
	Key string
	// Text is a scalar as written, less its quotes.
	Text string
	// Children are a list's items or a map's fields, in the order written. Keys are unique.
	Children []Node
	// Start is where the key is written or, in a list, the item. ValueStart is where the value is.
	Start, ValueStart diag.Position
	// Bare is set on a scalar that is written without quotes, tag, anchor or alias.
	Bare bool

	kind Kind
}

// Text returns a string, as the field of a map or, with an empty key, the item of a list.
func Text(key, text string) Node { return Node{Key: key, Text: text, kind: String} }

// Kind returns the node's type.
func (n *Node) Kind() Kind {
	if n == nil {
		return Absent
	}
	return n.kind
}

// Position returns Start, and zero for an absent node.
func (n *Node) Position() diag.Position {
	if n == nil {
		return diag.Position{}
	}
	return n.Start
}

// IsSet reports whether the node is present and not null.
func (n *Node) IsSet() bool { return n.Kind() > Null }

// Get follows keys through maps.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		n = n.field(key)
	}
	return n
}

func (n *Node) field(key string) *Node {
	fields := n.Fields()
	for i := range fields {
		if fields[i].Key == key {
			return &fields[i]
		}
	}
	return nil
}

// At follows a path.
func (n *Node) At(path diag.Path) *Node {
	for _, step := range path {
		switch items := n.Items(); {
		case !step.InList:
			n = n.field(step.Key)
		case step.Index >= 0 && step.Index < len(items):
			n = &items[step.Index]
		default:
			return nil
		}
	}
	return n
}

// Fields returns a map's fields, and nothing for any other kind.
func (n *Node) Fields() []Node {
	if n.Kind() != Map {
		return nil
	}
	return n.Children
}

// Items returns a list's items, and nothing for any other kind.
func (n *Node) Items() []Node {
	if n.Kind() != List {
		return nil
	}
	return n.Children
}

// Str returns a string's value, and "" for any other kind.
func (n *Node) Str() string {
	if n.Kind() != String {
		return ""
	}
	return n.Text
}

// Bool reports whether the node is the boolean true.
func (n *Node) Bool() bool { return n.Kind() == Bool && booleans[n.Text] }

// Int returns an integer's value, and 0 for any other kind.
func (n *Node) Int() int64 {
	if n.Kind() != Int {
		return 0
	}
	if value, err := strconv.ParseInt(withoutSeparators(n.Text), 0, 64); err == nil {
		return value
	}
	return int64(n.Float())
}

// Float returns a number's value, and 0 for any other kind.
func (n *Node) Float() float64 {
	if kind := n.Kind(); kind != Int && kind != Float {
		return 0
	}
	return parseNumber(n.Text)
}

// Filter returns a copy of a map or list with only the children that keep accepts.
// The children themselves are shared.
func (n *Node) Filter(keep func(child *Node) bool) *Node {
	if n == nil {
		return nil
	}
	filtered := *n
	filtered.Children = nil
	for i := range n.Children {
		if keep(&n.Children[i]) {
			filtered.Children = append(filtered.Children, n.Children[i])
		}
	}
	return &filtered
}
