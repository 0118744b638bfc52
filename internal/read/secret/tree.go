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
	if len(path) == 0 || path[0].Key != "metadata" {
		return false
	}
	key := path[1].Key
	return key == "labels" || key == "finalizers" || len(path) == 2 && slices.Contains(publicMetadata, key)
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
	parts.add(node)
	return parts
}

func (p *Parts) search(root *tree.Node) {
	root.Walk(func(_ diag.Path, node *tree.Node) bool {
		switch {
		case node.Kind() < tree.List:
		case Is(node):
			p.add(node)
		case node.Key == "secretGenerator":
			for _, generator := range node.Items() {
				p.Values = append(p.Values, literalsOf(&generator)...)
			}
		default:
			return true
		}
		return false
	})
}

func literalsOf(generator *tree.Node) (values []string) {
	for _, literal := range generator.Get("literals").Items() {
		values = append(values, assignedValue(literal.Text))
	}
	return values
}

// assignedValue returns the VALUE of KEY=VALUE.
func assignedValue(entry string) string {
	return strings.Trim(entry[strings.Index(entry, "=")+1:], `"'`)
}

func (p *Parts) add(root *tree.Node) {
	for path, node := range root.All() {
		// Labels and annotations are often empty, and checks quote the annotations that they read.
		inMetadata := len(path) > 2 && (path.HasPrefix(diag.AtLabels) || path.HasPrefix(diag.AtAnnotations))
		isField := len(path) > 0 && !path[len(path)-1].InList
		if isField && !IsKey(node) && (!inMetadata || strings.ContainsAny(node.Key, ":=")) {
			p.Keys = append(p.Keys, node.Key)
		}
		switch {
		case node.Kind() >= tree.List:
		case inMetadata && !strings.Contains(node.Text, `"`):
		case !IsPublic(path) || strings.ContainsAny(node.Text, " \n"):
			// A line that has lost its key continues the value above it, after a space.
			p.Values = append(p.Values, node.Text)
		}
	}
}

// HoldsValues reports whether a Secret with content is at or inside the node.
func HoldsValues(root *tree.Node) bool {
	for _, node := range root.All() {
		if node.Get("kind").Str() == "Secret" && (node.Get("data") != nil || node.Get("stringData") != nil) {
			return true
		}
	}
	return false
}

// IsEmbedded reports whether a path leads into the values of a Secret that an object embeds.
func IsEmbedded(root *tree.Node, path diag.Path) bool {
	for length, step := range path {
		if isValuesKey(step.Key) && root.At(path[:length]).Get("kind").Str() == "Secret" {
			return true
		}
	}
	return false
}

func isValuesKey(key string) bool { return key == "data" || key == "stringData" }

// Scalars returns the texts at or below a node, less booleans.
func Scalars(root *tree.Node) (scalars []string) {
	for _, node := range root.All() {
		if node.Kind() > tree.Bool && node.Kind() < tree.List {
			scalars = append(scalars, node.Text)
		}
	}
	return scalars
}
