package gatekeeper

import (
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/admission/rego"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// subject is what constraints review: a request's object, or one that an ExpansionTemplate makes of it.
type subject struct {
	*plugin.Request
	gvk  schema.GroupVersionKind
	name string
	// keys lead from the top of the request's object to the subject's content.
	keys []string
	// expandedBy names the ExpansionTemplate, and action is the one that it puts in place of the constraints'.
	expandedBy, action string

	// review is nil if the object does not decode.
	review func() *plugin.Review
	// input is review for Rego, and redacted the same without a Secret's values.
	input, redacted func() *rego.Review
}

func newSubject(r *plugin.Request) *subject {
	s := &subject{Request: r, gvk: r.GVK, name: r.Name}
	return s.showing(func() *plugin.Review { return r.Review(r.GVK) })
}

func (s *subject) showing(review func() *plugin.Review) *subject {
	s.review = sync.OnceValue(review)
	s.input = sync.OnceValue(func() *rego.Review { return rego.NewReview(s.review()) })
	s.redacted = sync.OnceValue(func() *rego.Review { return rego.NewReview(withoutSecretValues(s.review())) })
	return s
}

// path leads from the top of the manifest to the subject.
func (s *subject) path() diag.Path { return s.Manifest().Path.Key(s.keys...) }

// lacks reports whether adding to the manifest could change what a policy finds at a field.
func (s *subject) lacks(field diag.Path) bool {
	written := s.Manifest().Get(s.keys...).At(field)
	return !written.IsSet() || written.Kind() == tree.Map
}

// labelSets returns the labels of the object, and of the one that it updates.
func (s *subject) labelSets() []labels.Set {
	if s.expandedBy != "" {
		set := labels.Set{}
		for _, label := range s.Tree().Get(s.keys...).Get("metadata", "labels").Fields() {
			set[label.Key] = label.Text
		}
		return []labels.Set{set}
	}
	if s.Old != nil {
		return []labels.Set{s.Labels(), s.Old.Labels()}
	}
	return []labels.Set{s.Labels()}
}

// withoutSecretValues empties a Secret's values, and its annotations', which may hold copies of them.
func withoutSecretValues(review *plugin.Review) *plugin.Review {
	emptied := func(values any) plugin.Content {
		content, _ := values.(plugin.Content)
		blank := plugin.Content{}
		for key := range content {
			blank[key] = ""
		}
		return blank
	}
	redacted := *review
	for _, object := range []*plugin.Content{&redacted.Object, &redacted.OldObject} {
		if *object == nil {
			continue
		}
		secret := maps.Clone(*object)
		metadata, _ := secret["metadata"].(plugin.Content)
		metadata = maps.Clone(metadata)
		if metadata["annotations"] != nil {
			metadata["annotations"] = emptied(metadata["annotations"])
		}
		secret["metadata"], secret["data"] = metadata, emptied(secret["data"])
		*object = secret
	}
	return &redacted
}
