package manifest

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// Trace says what kustomize did to a field.
type Trace uint8

// The traces.
const (
	// Kept is a field that is as written, or missing before and after.
	Kept Trace = iota
	Changed
	Added
)

// Trace follows a field of a rendered object back to the object as written,
// whose document the Locator is for. A missing field gives its nearest parent.
func (l *Locator) Trace(rendered *Object, path diag.Path) (*tree.Node, Trace) {
	after, before := l.Tree(rendered), l.Tree(rendered.Doc.Written())
	for _, step := range path {
		child := l.child(after, step)
		if child == nil {
			return before, Kept
		}
		original := l.child(before, step)
		if name := child.Get("name").Str(); step.InList && name != "" && original.Get("name").Str() != name {
			// Patches merge lists by name, and move what they touch to the front.
			original = itemNamed(before, name)
		}
		if original == nil {
			return nil, Added
		}
		after, before = child, original
	}
	if after.Text != before.Text && (after.Kind() == tree.String || after.Float() != before.Float()) {
		return before, Changed
	}
	return before, Kept
}

func itemNamed(list *tree.Node, name string) *tree.Node {
	for i, item := range list.Items() {
		if item.Get("name").Str() == name {
			return &list.Children[i]
		}
	}
	return nil
}
