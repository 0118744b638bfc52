package secret

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/nearest"
)

// Is reports whether a node is a Secret, or is meant to be one. A reference to one is not.
func Is(node *tree.Node) bool {
	kind, plain := node.Get("kind").Str(), node.Get("stringData")
	if node.Get("data") == nil && plain == nil && node.Get("metadata") == nil {
		return false
	}
	// A CRD's schema of the field is a map with a type.
	if plain.Kind() == tree.Map && plain.Get("type").Str() != "object" {
		return true
	}
	_, misspelt := nearest.To(kind, []string{"Secret"})
	return kind == "Secret" || misspelt && !strings.Contains(node.Get("apiVersion").Str(), "/")
}

// IsKey reports whether a field's key is plainly one. A missing space or a
// line break in a value makes a key of that value, often with nothing after it.
func IsKey(field *tree.Node) bool {
	isPadding := field.Text != "" && strings.Trim(field.Text, "=") == ""
	hasValue := field.IsSet() && !isPadding
	return signs().key.MatchString(field.Key) && (hasValue || slices.Contains(ownFields, field.Key))
}

var (
	publicFields   = []string{"apiVersion", "kind", "type", "immutable"}
	publicMetadata = []string{"name", "generateName", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "selfLink"}
	ownFields      = slices.Concat(publicFields, publicMetadata, []string{"metadata", "labels", "annotations", "data", "stringData", "status"})
)

// IsPublic reports whether a field of a Secret says what the object is, and not what it holds.
func IsPublic(path diag.Path) bool {
	if len(path) == 1 {
		return slices.Contains(publicFields, path[0].Key)
	}
	return len(path) > 1 && path[0].Key == "metadata" && (path[1].Key == "labels" || len(path) == 2 && slices.Contains(publicMetadata, path[1].Key))
}

// Parts are the texts of an object that may be a Secret's values.
type Parts struct {
	// Keys are values that may have become keys.
	Keys, Values []string
}

// Within returns the parts of each Secret that a node is or holds, and of its secretGenerator.
func Within(node *tree.Node) (parts Parts) {
	parts.search(node)
	return parts
}

// Of returns the parts of a node that is taken for a Secret, whatever its kind.
func Of(node *tree.Node) (parts Parts) {
	parts.add(node, nil)
	return parts
}

func (p *Parts) search(node *tree.Node) {
	switch {
	case node.Kind() < tree.List:
	case Is(node):
		p.add(node, nil)
	case node.Key == "secretGenerator":
		for _, generator := range node.Items() {
			for _, literal := range generator.Get("literals").Items() {
				p.Values = append(p.Values, literal.Text[strings.Index(literal.Text, "=")+1:])
			}
		}
	default:
		for i := range node.Children {
			p.search(&node.Children[i])
		}
	}
}

func (p *Parts) add(node *tree.Node, path diag.Path) {
	// Labels and annotations are often empty, and checks quote the annotations that they read.
	inMetadata := len(path) > 2 && path[0].Key == "metadata" && (path[1].Key == "labels" || path[1].Key == "annotations")
	if len(path) > 0 && !path[len(path)-1].InList && !IsKey(node) && (!inMetadata || strings.ContainsAny(node.Key, ":=")) {
		p.Keys = append(p.Keys, node.Key)
	}
	switch {
	case node.Kind() == tree.List:
		for i := range node.Children {
			p.add(&node.Children[i], path.Index(i))
		}
	case node.Kind() == tree.Map:
		for i := range node.Children {
			p.add(&node.Children[i], path.Key(node.Children[i].Key))
		}
	case inMetadata && !strings.Contains(node.Text, `"`):
	case !IsPublic(path) || strings.ContainsAny(node.Text, " \n"):
		// A line that has lost its key continues the value above it, after a space.
		p.Values = append(p.Values, node.Text)
	}
}
