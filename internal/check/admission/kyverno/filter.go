package kyverno

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

const unknownPlace = "the object's namespace, which the applier chooses"

// filters is a rule's match or exclude.
type filters struct {
	Any []filter `json:"any"`
	All []filter `json:"all"`
	filter
}

type filter struct {
	Resources resources `json:"resources"`
	// These name the caller, who is not known.
	Subjects     []map[string]string `json:"subjects"`
	Roles        []string            `json:"roles"`
	ClusterRoles []string            `json:"clusterRoles"`
}

type resources struct {
	Kinds             []kindPattern         `json:"kinds"`
	Name              string                `json:"name"`
	Names             []string              `json:"names"`
	Namespaces        []string              `json:"namespaces"`
	Operations        []string              `json:"operations"`
	Annotations       map[string]string     `json:"annotations"`
	Selector          *metav1.LabelSelector `json:"selector"`
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
}

// each returns the filters that count, and the key of their list, if any.
func (f *filters) each() (key string, list []filter) {
	switch {
	case len(f.Any) > 0:
		return "any", f.Any
	case len(f.All) > 0:
		return "all", f.All
	}
	return "", []filter{f.filter}
}

func (f *filters) kinds() (kinds []kindPattern) {
	_, list := f.each()
	for _, filter := range list {
		kinds = append(kinds, filter.Resources.Kinds...)
	}
	return kinds
}

func (f *filters) selects(s *subject) answer {
	key, list := f.each()
	selected := list[0].selects(s)
	for _, filter := range list[1:] {
		if key == "all" {
			selected = selected.and(filter.selects(s))
		} else {
			selected = selected.or(filter.selects(s))
		}
	}
	return selected
}

func (f *filter) namesCaller() bool { return len(f.Subjects)+len(f.Roles)+len(f.ClusterRoles) > 0 }

func (r *resources) isEmpty() bool { return reflect.ValueOf(r).Elem().IsZero() }

func (f *filter) selects(s *subject) answer {
	if !f.Resources.selectsHeader(s) {
		return certainly(false)
	}
	selected := f.Resources.selectsMetadata(s).and(f.Resources.selectsNamespace(s.Request))
	if f.namesCaller() {
		return selected.and(unless(plugin.UnknownCaller))
	}
	return selected.and(certainly(!f.Resources.isEmpty()))
}

func (r *resources) selectsHeader(s *subject) bool {
	if len(r.Kinds) > 0 && !slices.ContainsFunc(r.Kinds, func(kind kindPattern) bool { return kind.matches(s.GVK) }) {
		return false
	}
	if len(r.Operations) > 0 && !slices.Contains(r.Operations, string(s.Operation())) {
		return false
	}
	if r.Name == "" && len(r.Names) == 0 {
		return true
	}
	name := cmp.Or(s.Name, s.Tree().Get("metadata", "generateName").Str())
	return r.Name != "" && pattern.Wildcard(r.Name, name) || pattern.AnyWildcard(r.Names, name)
}

func (r *resources) selectsMetadata(s *subject) answer {
	selected := certainly(true)
	if len(r.Annotations) > 0 {
		annotations := labels.Set{}
		for _, annotation := range s.Tree().Get("metadata", "annotations").Fields() {
			annotations[annotation.Key] = annotation.Text
		}
		selected = s.doubting(diag.AtAnnotations, hasAll(annotations, r.Annotations))
	}
	if r.Selector != nil {
		selected = selected.and(s.doubting(diag.AtLabels, selectsLabels(r.Selector, s.Labels())))
	}
	return selected
}

// doubting leaves open a test of labels or annotations if one of them is unknown.
func (s *subject) doubting(path diag.Path, holds bool) answer {
	if s.UnknownValues().Touches(path) {
		return unless(plugin.UnknownVariable)
	}
	return certainly(holds)
}

func (r *resources) selectsNamespace(request *plugin.Request) answer {
	selected := inNamespaces(request, r.Namespaces)
	switch {
	case r.NamespaceSelector == nil:
		return selected
	case request.Is(known.Namespace):
		return certainly(false)
	case request.Scope == catalog.ClusterScoped:
		return selected.and(certainly(selectsLabels(r.NamespaceSelector, nil)))
	}
	return selected.and(selectsNamespace(r.NamespaceSelector, request))
}

// inNamespaces is yes if there are no patterns.
func inNamespaces(r *plugin.Request, patterns []string) answer {
	switch {
	case len(patterns) == 0:
		return certainly(true)
	case namespaceOf(r) == "" && r.Scope != catalog.ClusterScoped && !slices.Contains(patterns, "*"):
		return unless(unknownPlace)
	}
	return certainly(pattern.AnyWildcard(patterns, namespaceOf(r)))
}

func namespaceOf(r *plugin.Request) string {
	if r.Is(known.Namespace) {
		return r.Name
	}
	return r.Namespace
}

func selectsNamespace(selector *metav1.LabelSelector, r *plugin.Request) answer {
	if namespace := r.Cluster.Namespace(r.Namespace); namespace != nil {
		return certainly(selectsLabels(selector, namespace.Labels))
	}
	if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
		return unless(plugin.UnknownNamespace)
	}
	return qualified(match.Namespace(r, selector))
}

// selectsLabels allows wildcards in matchLabels, which Kubernetes does not.
func selectsLabels(selector *metav1.LabelSelector, set labels.Set) bool {
	expressions, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: selector.MatchExpressions})
	return err == nil && expressions.Matches(set) && hasAll(set, selector.MatchLabels)
}

func hasAll(set labels.Set, wanted map[string]string) bool {
	for wantedKey, wantedValue := range wanted {
		found := false
		for key, value := range set {
			found = found || pattern.Wildcard(wantedKey, key) && pattern.Wildcard(wantedValue, value)
		}
		if !found {
			return false
		}
	}
	return true
}

// kindPattern is [[group/]version/]Kind[/subresource], with wildcards.
type kindPattern struct{ text, group, version, kind, subresource string }

// UnmarshalText reads a kind of a policy.
func (k *kindPattern) UnmarshalText(text []byte) error {
	*k = parseKind(string(text))
	return nil
}

func parseKind(text string) kindPattern {
	parts := strings.Split(text, "/")
	last := len(parts) - 1
	parts = append(parts[:last], strings.Split(parts[last], ".")...)
	isVersion := len(parts[0]) > 1 && parts[0][0] == 'v' && strings.ContainsAny(parts[0][1:2], "0123456789")
	isAnyVersion := len(parts) == 2 && parts[0] == "*" && parts[1] != strings.ToLower(parts[1])
	switch {
	case isVersion || isAnyVersion:
		parts = slices.Insert(parts, 0, "*")
	case len(parts) <= 2:
		parts = slices.Insert(parts, 0, "*", "*")
	}
	parts = append(parts, "", "")
	return kindPattern{text, parts[0], parts[1], parts[2], parts[3]}
}

// matches reports whether the pattern covers the object itself, and not only a subresource.
func (k kindPattern) matches(gvk schema.GroupVersionKind) bool {
	return pattern.Wildcard(k.kind, gvk.Kind) && pattern.Wildcard(k.subresource, "") &&
		pattern.Wildcard(k.group, gvk.Group) && pattern.Wildcard(k.version, gvk.Version)
}
