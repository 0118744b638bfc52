package configsync

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Selector is a ClusterSelector or a NamespaceSelector.
type Selector struct {
	*target.Object
	Spec SelectorSpec
	// Malformed says why the spec does not decode.
	Malformed error
	// Matcher is nil if the selector is malformed, empty or invalid.
	Matcher labels.Selector
	// Earlier is an earlier selector of the same kind and name.
	Earlier *Selector
	// Ambiguous is set on the first of several that have one name.
	Ambiguous bool
}

// SelectorSpec is the spec of either kind of selector.
type SelectorSpec struct {
	Selector metav1.LabelSelector `json:"selector"`
	Mode     string               `json:"mode"`
}

// Selectors holds the ClusterSelectors and NamespaceSelectors of a sync.
type Selectors struct {
	All   []*Selector
	first map[known.ID]*Selector
}

// SelectorsOf returns the selectors that a sync declares, whatever its applier.
func SelectorsOf(t *target.Sync) Selectors {
	if own, isConfigSync := t.Layout.(*layout); isConfigSync {
		return own.selectors
	}
	return findSelectors(t)
}

func findSelectors(t *target.Sync) Selectors {
	found := Selectors{first: map[known.ID]*Selector{}}
	for _, object := range slices.Concat(t.OfKind(known.ClusterSelector), t.OfKind(known.NamespaceSelector)) {
		s := &Selector{Object: object}
		spec := object.Tree().Get("spec")
		if object.Is(known.ClusterSelector) {
			// It has no mode, and unknown fields pass whatever their type.
			spec = spec.Filter(func(field *tree.Node) bool { return field.Key != "mode" })
		}
		s.Malformed = spec.Decode(&s.Spec)
		if matcher, err := metav1.LabelSelectorAsSelector(&s.Spec.Selector); err == nil && s.Malformed == nil && !matcher.Empty() {
			s.Matcher = matcher
		}
		id := known.ID{GroupKind: object.GroupKind(), Name: object.Name}
		s.Earlier = found.first[id]
		if s.Earlier == nil {
			found.first[id] = s
		} else {
			s.Earlier.Ambiguous = true
		}
		found.All = append(found.All, s)
	}
	return found
}

// Get returns the first selector of the kind and name, or nil.
func (s Selectors) Get(kind schema.GroupKind, name string) *Selector {
	return s.first[known.ID{GroupKind: kind, Name: name}]
}

// usable reports whether it is clear what the selector, which may be nil, selects.
func (s *Selector) usable() bool { return s != nil && s.Matcher != nil && !s.Ambiguous }
