package render

import (
	"bytes"
	"errors"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// expandsWithoutEnd reports whether YAML has an alias cycle, and ends the run
// if its aliases pass a limit. kustomize has no limit, and never returns from a
// cycle. With nested, it also looks in strings, where patches and plugins are written.
func (b *build) expandsWithoutEnd(file *manifest.File, data []byte, nested bool) bool {
	if !bytes.Contains(data, []byte("&")) || !bytes.Contains(data, []byte("*")) {
		return false
	}
	for _, document := range (&manifest.File{Data: data}).Documents() {
		root, _, err := tree.Parse(document.Data, tree.YAML12)
		b.refuseLimit(file.Absolute, err)
		if syntax, ok := errors.AsType[*tree.SyntaxError](err); ok && syntax.Problem == tree.AliasCycle {
			return true
		}
		if nested && findString(root, func(text *tree.Node) bool {
			return len(text.Text) < len(document.Data)-1 && b.expandsWithoutEnd(file, []byte(text.Text), true)
		}) != nil {
			return true
		}
	}
	return false
}

// findString returns the first string at or below the node that matches.
func findString(node *tree.Node, matches func(*tree.Node) bool) *tree.Node {
	if node == nil || node.Kind() == tree.String && matches(node) {
		return node
	}
	for i := range node.Children {
		if found := findString(&node.Children[i], matches); found != nil {
			return found
		}
	}
	return nil
}
