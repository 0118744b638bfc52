package gatekeeper

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

const unknownPlace = "the namespace, which the object does not name"

// criteria is the match of a constraint or mutator.
type criteria struct {
	Kinds              []kinds               `json:"kinds"`
	Scope              string                `json:"scope"`
	Source             string                `json:"source"`
	Name               glob                  `json:"name"`
	Namespaces         []glob                `json:"namespaces"`
	ExcludedNamespaces []glob                `json:"excludedNamespaces"`
	LabelSelector      *metav1.LabelSelector `json:"labelSelector"`
	NamespaceSelector  *metav1.LabelSelector `json:"namespaceSelector"`
}

type kinds struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
}

func (c criteria) coversKind(kind schema.GroupKind) bool {
	has := func(list []string, item string) bool {
		return len(list) == 0 || slices.Contains(list, "*") || slices.Contains(list, item)
	}
	return len(c.Kinds) == 0 || slices.ContainsFunc(c.Kinds, func(k kinds) bool { return has(k.APIGroups, kind.Group) && has(k.Kinds, kind.Kind) })
}

// matches names what it lacks to be sure of a match.
func (c criteria) matches(s *subject) (matches bool, unknown string) {
	if !c.coversKind(s.gvk.GroupKind()) || !c.matchesSource(s) || !c.matchesName(s) || !selects(c.LabelSelector, s) {
		return false, ""
	}
	namespaced := s.Namespace != "" || s.Scope == catalog.Namespaced
	if scopeKnown := namespaced || s.Scope == catalog.ClusterScoped; scopeKnown && (c.Scope == "Cluster" && namespaced || c.Scope == "Namespaced" && !namespaced) {
		return false, ""
	} else if !scopeKnown && c.Scope != "" && c.Scope != "*" {
		unknown = "the scope of a kind whose CRD is not available"
	}
	switch namespace := namespaceOf(s.Request); {
	case len(c.Namespaces)+len(c.ExcludedNamespaces) == 0 || namespace == "" && s.Scope == catalog.ClusterScoped:
	case namespace == "":
		unknown = unknownPlace
	case len(c.Namespaces) > 0 && !anyMatches(c.Namespaces, namespace) || anyMatches(c.ExcludedNamespaces, namespace):
		return false, ""
	}
	if s.Is(known.Namespace) {
		return selects(c.NamespaceSelector, s), unknown
	}
	selected, unknownLabels := match.Namespace(s.Request, c.NamespaceSelector)
	return selected, cmp.Or(unknown, unknownLabels)
}

// namespaceOf takes a Namespace to be in itself.
func namespaceOf(r *plugin.Request) string {
	if r.Is(known.Namespace) {
		return r.Name
	}
	return r.Namespace
}

func (c criteria) matchesSource(s *subject) bool {
	switch c.Source {
	case "Original":
		return s.expandedBy == ""
	case "Generated":
		return s.expandedBy != ""
	}
	return true
}

func (c criteria) matchesName(s *subject) bool {
	if c.Name == "" || s.name != "" && c.Name.matches(s.name) {
		return true
	}
	prefix := s.Source.Metadata.Get("generateName").Str()
	return s.Parent == nil && s.expandedBy == "" && strings.HasSuffix(string(c.Name), "*") && c.Name.matches(prefix)
}

func selects(selector *metav1.LabelSelector, s *subject) bool {
	if selector == nil {
		return true
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && slices.ContainsFunc(s.labelSets(), func(set labels.Set) bool { return parsed.Matches(set) })
}

// glob is a name that may have * at either end.
type glob string

func (g glob) matches(name string) bool {
	rest, anyStart := strings.CutPrefix(string(g), "*")
	rest, anyEnd := strings.CutSuffix(rest, "*")
	switch {
	case anyStart && anyEnd:
		return strings.Contains(name, rest)
	case anyStart:
		return strings.HasSuffix(name, rest)
	case anyEnd:
		return strings.HasPrefix(name, rest)
	}
	return name == rest
}

func anyMatches(globs []glob, name string) bool {
	return slices.ContainsFunc(globs, func(g glob) bool { return g.matches(name) })
}
