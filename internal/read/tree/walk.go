package tree

import (
	"iter"

	"github.com/knvet/knvet/internal/diag"
)

// StepTo returns the step from a list or a map to its child number i.
func (n *Node) StepTo(i int) diag.Step {
	if n.Kind() == List {
		return diag.Step{Index: i, InList: true}
	}
	return diag.Step{Key: n.Children[i].Key}
}

// Walk visits the node and, wherever visit returns true, the children, in the order written.
// Paths start at n and share their memory: clone one to keep it.
func (n *Node) Walk(visit func(diag.Path, *Node) bool) {
	if n != nil {
		n.walk(make(diag.Path, 0, 16), visit)
	}
}

func (n *Node) walk(path diag.Path, visit func(diag.Path, *Node) bool) {
	if !visit(path, n) {
		return
	}
	for i := range n.Children {
		n.Children[i].walk(append(path, n.StepTo(i)), visit)
	}
}

// All yields the node and all below it, with paths as Walk gives them.
func (n *Node) All() iter.Seq2[diag.Path, *Node] {
	return func(yield func(diag.Path, *Node) bool) {
		more := true
		n.Walk(func(path diag.Path, node *Node) bool {
			more = more && yield(path, node)
			return more
		})
	}
}
