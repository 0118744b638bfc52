package argocd

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/resolve/target"
)

// resourceFilter holds resource.exclusions and resource.inclusions.
type resourceFilter struct{ exclusions, inclusions []filterEntry }

// filterEntry has patterns. An empty list matches everything.
type filterEntry struct {
	APIGroups       []string `key:"apiGroups"`
	Kinds, Clusters []string
}

// alwaysExcluded is built into Argo CD.
var alwaysExcluded = resourceFilter{exclusions: []filterEntry{
	{APIGroups: []string{"events.k8s.io", "metrics.k8s.io"}},
	{APIGroups: []string{""}, Kinds: []string{"Event"}},
	{APIGroups: []string{"coordination.k8s.io"}, Kinds: []string{"Lease"}},
}}

func (c config) resourceFilters() (filters []resourceFilter) {
	for _, data := range c.data {
		filters = append(filters, resourceFilter{
			exclusions: bindText[[]filterEntry](data.Get("resource.exclusions").Str()),
			inclusions: bindText[[]filterEntry](data.Get("resource.inclusions").Str()),
		})
	}
	return filters
}

func matchesAny(patterns []string, text string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, text) })
}

func (f resourceFilter) excludes(kind schema.GroupKind, server string) bool {
	isOfCluster := func(entry filterEntry) bool { return matchesAny(entry.Clusters, server) }
	lists := func(entry filterEntry) bool {
		hasKind := len(entry.Kinds) == 0 || slices.Contains(entry.Kinds, "*") || slices.Contains(entry.Kinds, kind.Kind)
		return hasKind && matchesAny(entry.APIGroups, kind.Group) && isOfCluster(entry)
	}
	if slices.ContainsFunc(f.exclusions, lists) {
		return true
	}
	return slices.ContainsFunc(f.inclusions, isOfCluster) && !slices.ContainsFunc(f.inclusions, lists)
}

// Exclusion says why Argo CD leaves out the objects of a kind.
type Exclusion uint8

// The reasons.
const (
	NotExcluded Exclusion = iota
	AlwaysExcluded
	ExcludedBySettings
)

// ExclusionOf goes by the settings only if every argocd-cm that may be the cluster's excludes the kind.
func ExclusionOf(t *target.Sync, kind schema.GroupKind) Exclusion {
	p := policyOf(t.Declaration)
	keeps := func(f resourceFilter) bool { return !f.excludes(kind, p.server) }
	switch {
	case !keeps(alwaysExcluded):
		return AlwaysExcluded
	case len(p.filters) > 0 && !slices.ContainsFunc(p.filters, keeps):
		return ExcludedBySettings
	default:
		return NotExcluded
	}
}
