// Package managed finds in a manifest the fields that managedFields name.
package managed

import (
	"fmt"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// Find returns the node at a path, or nil, with as much of the path as can be spelt for this object.
func Find(node *tree.Node, path fieldpath.Path) (at diag.Path, _ *tree.Node) {
	for _, step := range path {
		if step.FieldName != nil {
			at, node = at.Key(*step.FieldName), node.Get(*step.FieldName)
			continue
		}
		best, bestScore := -1, 0
		for i := range node.Items() {
			if score := matches(&node.Children[i], step); score > bestScore {
				best, bestScore = i, score
			}
		}
		if best < 0 {
			return at, nil
		}
		at, node = at.Index(best), &node.Children[best]
	}
	return at, node
}

// matches counts the parts of a key that an entry has, and gives 0 if one differs. A manifest may leave out a part that has a default.
func matches(entry *tree.Node, step fieldpath.PathElement) (score int) {
	if step.Value != nil && fmt.Sprint(entry.Plain()) == fmt.Sprint((*step.Value).Unstructured()) {
		return 1
	}
	if step.Key == nil {
		return 0
	}
	for _, part := range *step.Key {
		switch written := entry.Get(part.Name); {
		case !written.IsSet():
		case fmt.Sprint(written.Plain()) != fmt.Sprint(part.Value.Unstructured()):
			return 0
		default:
			score++
		}
	}
	return score
}
