package plugin

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// SetDefaults has a function fill in the object once it is decoded, and again after each policy that changes it.
func (r *Request) SetDefaults(set func(runtime.Object)) {
	r.defaults, r.decoded, r.reviews = append(r.defaults, set), false, nil
}

// Replace puts what a policy has made of the object in its place. It reports whether that decodes.
func (r *Request) Replace(policy string, content Content) bool {
	before := r.Tree()
	changed, err := tree.From(content)
	if err != nil {
		return false
	}
	r.tree, r.decoded, r.reviews = changed, false, nil
	if r.Object() == nil {
		r.tree, r.decoded = before, false
		return false
	}
	if !slices.Contains(r.MutatedBy, policy) {
		r.MutatedBy = append(r.MutatedBy, policy)
	}
	return true
}

// Mutations names what has changed the object, for a message.
func (r *Request) Mutations() string { return strings.Join(r.MutatedBy, " and ") }

// OpaqueMutator is a webhook, or something behind one, that matches a request and that knvet cannot run.
type OpaqueMutator struct {
	Name string
	// Field holds the keys that lead to what it sets or replaces. Without them it may add any field, and replaces none.
	Field []string
}

// MayBeMutated notes how to find opaque mutators. They are looked for only if the request has a fault.
func (r *Request) MayBeMutated(find func() []OpaqueMutator) { r.opaque = append(r.opaque, find) }

// MayFix names an opaque mutator that may fix a fault at a path of the manifest, or is empty.
func (r *Request) MayFix(path diag.Path, missing bool) string {
	var keys []string
	for _, step := range path[min(len(r.Manifest().Path), len(path)):] {
		if !step.InList {
			keys = append(keys, step.Key)
		}
	}
	for _, find := range r.opaque {
		for _, m := range find() {
			shared := min(len(m.Field), len(keys))
			if m.Field == nil && missing || m.Field != nil && slices.Equal(m.Field[:shared], keys[:shared]) {
				return m.Name
			}
		}
	}
	if r.Parent != nil {
		return r.Parent.MayFix(path, missing)
	}
	return ""
}
