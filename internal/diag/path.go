package diag

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Path leads from the top of an object to one of its fields.
type Path []Step

// Step is a key of a map or, if InList, a position in a list. In a diff, an entry may also have a Key, as name=web.
type Step struct {
	Key    string
	Index  int
	InList bool
}

// Paths that many rules report.
var (
	AtKind        = At("kind")
	AtAPIVersion  = At("apiVersion")
	AtName        = At("metadata", "name")
	AtNamespace   = At("metadata", "namespace")
	AtAnnotations = At("metadata", "annotations")
	AtLabels      = At("metadata", "labels")
)

// At returns the path through the given keys.
func At(keys ...string) Path {
	return Path(nil).Key(keys...)
}

// Key returns a new path that goes on through the given keys.
func (p Path) Key(keys ...string) Path {
	longer := append(make(Path, 0, len(p)+len(keys)), p...)
	for _, key := range keys {
		longer = append(longer, Step{Key: key})
	}
	return longer
}

// Index returns a new path that goes on to a list's item.
func (p Path) Index(i int) Path {
	return append(slices.Clip(p), Step{Index: i, InList: true})
}

// HasPrefix reports whether p is prefix or lies inside it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// String spells the path as spec.ports[0].name, with awkward keys in brackets:
// metadata.labels[app.kubernetes.io/name].
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.InList:
			text.WriteString("[" + cmp.Or(step.Key, strconv.Itoa(step.Index)) + "]")
		case step.Key == "" || strings.ContainsAny(step.Key, ".[] "):
			text.WriteString("[" + step.Key + "]")
		case i > 0:
			text.WriteString("." + step.Key)
		default:
			text.WriteString(step.Key)
		}
	}
	return text.String()
}
