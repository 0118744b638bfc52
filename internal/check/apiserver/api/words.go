package api

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// LongestShown is the most characters of a value that a message quotes.
const LongestShown = 80

// Show spells a value for a message.
func Show(n *tree.Node) string {
	switch {
	case n.Kind() == tree.String:
		return Quote(n.Text)
	case IsScalar(n):
		return fmt.Sprintf("%.*s", LongestShown, n.Text)
	}
	return n.Kind().String()
}

// Quote puts a text in quotes, cut short if it is long.
func Quote(text string) string {
	if utf8.RuneCountInString(text) > LongestShown {
		text = fmt.Sprintf("%.*s...", LongestShown, text)
	}
	return strconv.Quote(text)
}

// NameOf is a path's last key, with any indexes after it.
func NameOf(path diag.Path) string {
	start := len(path) - 1
	for start > 0 && path[start].InList {
		start--
	}
	if start < 0 {
		return "the object"
	}
	return path[start].Key + path[start+1:].String()
}

// IsScalar reports whether the node is set, and neither a list nor a map.
func IsScalar(n *tree.Node) bool { return n.IsSet() && n.Kind() < tree.List }
