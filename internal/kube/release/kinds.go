package release

import (
	_ "embed" // for the tables
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

//go:embed table/kinds.txt
var kindsTable string

// Kind is one version of a built-in kind, over all releases.
type Kind struct {
	Group, Version, Kind, Resource string
	Namespaced                     bool
	// Appliable is false for a kind that is only a request or a report, such as TokenReview.
	Appliable bool
	// Served holds the releases that serve it by default, and Exists also those that can be told to.
	Served, Exists Set
	// Deprecated and Removed are the releases that did so or will, or zero.
	Deprecated, Removed Minor
	// Type leads to the kind's fields. It is empty unless Exists holds a release.
	Type Type
}

// GVK returns the kind's group, version and name.
func (k Kind) GVK() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: k.Group, Version: k.Version, Kind: k.Kind}
}

// APIVersion returns the group and version as a manifest spells them.
func (k Kind) APIVersion() string { return k.GVK().GroupVersion().String() }

type catalog struct {
	kinds      []Kind
	byGVK      map[schema.GroupVersionKind]*Kind
	namespaced map[schema.GroupKind]bool
	groups     map[string]bool
}

var builtin = sync.OnceValue(func() *catalog {
	size := strings.Count(kindsTable, "\n")
	c := &catalog{
		kinds:      make([]Kind, 0, size),
		byGVK:      make(map[schema.GroupVersionKind]*Kind, size),
		namespaced: make(map[schema.GroupKind]bool, size/2),
		groups:     map[string]bool{},
	}
	for line := range strings.Lines(kindsTable) {
		if line[0] == '#' {
			continue
		}
		kind := parseKind(line)
		c.kinds = append(c.kinds, kind)
		c.byGVK[kind.GVK()] = &c.kinds[len(c.kinds)-1]
		c.namespaced[kind.GVK().GroupKind()] = kind.Namespaced
		c.groups[kind.Group] = true
	}
	return c
})

func parseKind(line string) Kind {
	words := strings.Fields(line)
	gvk := schema.FromAPIVersionAndKind(words[0], words[1])
	kind := Kind{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind, Resource: words[2], Appliable: true}
	for _, word := range words[3:] {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "namespaced":
			kind.Namespaced = true
		case "unappliable":
			kind.Appliable = false
		case "served":
			kind.Served = parseSet(value)
		case "exists":
			kind.Exists = parseSet(value)
		case "deprecated":
			kind.Deprecated = parseMinor(value, 0)
		case "removed":
			kind.Removed = parseMinor(value, 0)
		case "type":
			kind.Type = Type(value)
		}
	}
	return kind
}

// Lookup returns the kind if m serves it by default.
func (m Minor) Lookup(gvk schema.GroupVersionKind) (Kind, bool) {
	if kind := builtin().byGVK[gvk]; kind != nil && kind.Served.Has(m) {
		return *kind, true
	}
	return Kind{}, false
}

// Has returns the kind if m serves it by default, or can be told to.
func (m Minor) Has(gvk schema.GroupVersionKind) (Kind, bool) {
	if kind := builtin().byGVK[gvk]; kind != nil && kind.Exists.Has(m) {
		return *kind, true
	}
	return Kind{}, false
}

// Kinds returns all that m serves by default, ordered by API version and name.
func (m Minor) Kinds() []Kind {
	return slices.DeleteFunc(slices.Clone(builtin().kinds), func(kind Kind) bool { return !kind.Served.Has(m) })
}

// Scope reports whether a built-in kind of any release is namespaced.
func Scope(gk schema.GroupKind) (namespaced, known bool) {
	namespaced, known = builtin().namespaced[gk]
	return namespaced, known
}

// IsBuiltinGroup reports whether the API server of any release serves the group itself.
func IsBuiltinGroup(group string) bool { return builtin().groups[group] }
