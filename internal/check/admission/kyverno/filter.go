package kyverno

import (
	"path"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// answer is one of three, in an order that makes min "and" and max "or".
type answer uint8

const (
	no answer = iota
	maybe
	yes
)

// resourceFilters is a rule's match or exclude.
type resourceFilters struct {
	Any []filter `json:"any"`
	All []filter `json:"all"`
	filter
}

type filter struct {
	Resources *struct {
		Kinds             []string              `json:"kinds"`
		Name              string                `json:"name"`
		Names             []string              `json:"names"`
		Namespaces        []string              `json:"namespaces"`
		Operations        []string              `json:"operations"`
		Annotations       map[string]string     `json:"annotations"`
		Selector          *metav1.LabelSelector `json:"selector"`
		NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
	} `json:"resources"`
	// These name the caller, who is not known.
	Subjects     []struct{} `json:"subjects"`
	Roles        []string   `json:"roles"`
	ClusterRoles []string   `json:"clusterRoles"`
}

func (f resourceFilters) selects(r *plugin.Request) answer {
	if len(f.All) > 0 {
		all := yes
		for _, filter := range f.All {
			all = min(all, filter.selects(r))
		}
		return all
	}
	some := f.filter.selects(r)
	for _, filter := range f.Any {
		some = max(some, filter.selects(r))
	}
	return some
}

func (f filter) selects(r *plugin.Request) answer {
	result, wanted := yes, f.Resources
	if len(f.Subjects)+len(f.Roles)+len(f.ClusterRoles) > 0 {
		result = maybe
	} else if wanted == nil || reflect.ValueOf(*wanted).IsZero() {
		return no
	}
	if wanted == nil {
		return result
	}
	namespace := r.Namespace
	if r.Is(known.Namespace) {
		namespace = r.Name
	}
	unplaced := namespace == "" && r.Scope != catalog.ClusterScoped
	switch {
	case len(wanted.Kinds) > 0 && !slices.ContainsFunc(wanted.Kinds, func(kind string) bool { return matchesKind(kind, r) }),
		wanted.Name != "" && !anyGlob([]string{wanted.Name}, r.Name),
		len(wanted.Names) > 0 && !anyGlob(wanted.Names, r.Name),
		len(wanted.Namespaces) > 0 && !unplaced && !anyGlob(wanted.Namespaces, namespace),
		len(wanted.Operations) > 0 && !slices.Contains(wanted.Operations, string(r.Operation())):
		return no
	case len(wanted.Namespaces) > 0 && unplaced:
		result = maybe
	}
	for key, value := range wanted.Annotations {
		if !slices.ContainsFunc(r.Tree().Get("metadata", "annotations").Fields(), func(a tree.Node) bool { return glob(key, a.Key) && glob(value, a.Text) }) {
			return no
		}
	}
	// Kyverno allows wildcards in a selector, which Kubernetes' parser refuses.
	isPlain := func(selector *metav1.LabelSelector) bool {
		_, err := metav1.LabelSelectorAsSelector(selector)
		return err == nil
	}
	if !isPlain(wanted.Selector) || !isPlain(wanted.NamespaceSelector) {
		return min(result, maybe)
	}
	selected, unknown := match.Namespace(r, wanted.NamespaceSelector)
	switch {
	case !selected || !match.Labels(r, wanted.Selector):
		return no
	case unknown != "":
		return min(result, maybe)
	}
	return result
}

// matchesKind takes Kind, version/Kind or group/version/Kind. A pattern with a subresource matches no object.
func matchesKind(pattern string, r *plugin.Request) bool {
	parts, actual := strings.Split(pattern, "/"), []string{r.GVK.Group, r.GVK.Version, r.GVK.Kind}
	return len(parts) <= len(actual) && slices.EqualFunc(parts, actual[len(actual)-len(parts):], glob)
}

// glob matches * and ?, which here also match a slash.
func glob(pattern, text string) bool {
	matches, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
	return matches
}

func anyGlob(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob(pattern, text) })
}
