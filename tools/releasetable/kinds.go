package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/release"
)

// resourcePath matches a collection or one of its objects, but no subresource.
var resourcePath = regexp.MustCompile(`^/(?:api|apis/[^/]+)/v\w+(/namespaces/{namespace})?/(\w+)(/{name})?$`)

// forgotten are versions that went before the oldest release, and whose
// removal k8s.io/api does not record.
var forgotten = []release.Kind{
	{Group: "apiextensions.k8s.io", Version: "v1beta1", Kind: "CustomResourceDefinition", Resource: "customresourcedefinitions", Removed: 22},
	{Group: "apiregistration.k8s.io", Version: "v1beta1", Kind: "APIService", Resource: "apiservices", Removed: 22},
	{Group: "batch", Version: "v2alpha1", Kind: "CronJob", Resource: "cronjobs", Namespaced: true, Removed: 21},
	{Group: "settings.k8s.io", Version: "v1alpha1", Kind: "PodPreset", Resource: "podpresets", Namespaced: true, Removed: 20},
}

type kindSet map[schema.GroupVersionKind]*release.Kind

func collectKinds(sources []*source) []release.Kind {
	set := kindSet{}
	for _, s := range sources {
		set.addResources(s)
		set.addTypes(s)
	}
	kinds := slices.Clone(forgotten)
	for _, kind := range set {
		if last := kind.Exists.Last(); last < release.Newest {
			kind.Removed = last + 1
		}
		kinds = append(kinds, *kind)
	}
	kinds = append(kinds, set.removedBefore(sources[0])...)
	slices.SortFunc(kinds, func(a, b release.Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Kind, b.Kind))
	})
	return kinds
}

func (set kindSet) addResources(s *source) {
	for path, item := range s.paths {
		match, op := resourcePath.FindStringSubmatch(path), cmp.Or(item.Post, item.Get)
		if match == nil || op == nil || op.GVK.Empty() {
			continue
		}
		if set[op.GVK] == nil {
			set[op.GVK] = &release.Kind{Group: op.GVK.Group, Version: op.GVK.Version, Kind: op.GVK.Kind, Resource: match[2]}
		}
		kind := set[op.GVK]
		kind.Namespaced = kind.Namespaced || match[1] != ""
		kind.Appliable = kind.Appliable || item.Patch != nil
		kind.Exists = kind.Exists.With(s.minor)
		stable := !strings.Contains(kind.Version, "alpha") && !strings.Contains(kind.Version, "beta")
		if stable || s.betas[kind.Version+" "+kind.Resource] {
			kind.Served = kind.Served.With(s.minor)
		}
	}
}

func (set kindSet) addTypes(s *source) {
	for name, definition := range s.schemas {
		for _, gvk := range definition.GVKs {
			if kind := set[gvk]; kind != nil {
				kind.Type = release.Type(name)
				kind.Deprecated, kind.Removed = s.lifecycles[name].deprecated, s.lifecycles[name].removed
			}
		}
	}
}

// removedBefore finds the versions that the oldest release has only as Go types.
// Each takes its resource and scope from a later version.
func (set kindSet) removedBefore(oldest *source) []release.Kind {
	groups, byName := map[string]string{"extensions": "extensions"}, map[string]*release.Kind{}
	for _, kind := range set {
		directory, _, _ := strings.Cut(string(kind.Type), ".")
		if groups[directory] = kind.Group; kind.Exists.Has(oldest.minor) {
			byName[kind.Kind] = kind
		}
	}
	var kinds []release.Kind
	for _, name := range slices.Sorted(maps.Keys(oldest.lifecycles)) {
		parts, life := strings.Split(name, "."), oldest.lifecycles[name]
		gvk := schema.GroupVersionKind{Group: groups[parts[0]], Version: parts[1], Kind: parts[2]}
		if later := byName[gvk.Kind]; later != nil && set[gvk] == nil && life.removed != 0 && life.removed <= oldest.minor {
			kinds = append(kinds, release.Kind{
				Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind,
				Resource: later.Resource, Namespaced: later.Namespaced, Removed: life.removed,
			})
		}
	}
	return kinds
}

func kindsTable(kinds []release.Kind) string {
	var table strings.Builder
	for _, kind := range kinds {
		words := []string{kind.APIVersion(), kind.Kind, kind.Resource}
		add := func(wanted bool, format string, values ...any) {
			if wanted {
				words = append(words, fmt.Sprintf(format, values...))
			}
		}
		add(kind.Namespaced, "namespaced")
		add(!kind.Appliable && kind.Exists != 0, "unappliable")
		add(kind.Exists != 0, "exists=%s", kind.Exists)
		add(kind.Served != 0, "served=%s", kind.Served)
		add(kind.Exists != 0, "type=%s", kind.Type)
		add(kind.Deprecated != 0, "deprecated=%d", kind.Deprecated)
		add(kind.Removed != 0, "removed=%d", kind.Removed)
		table.WriteString(strings.Join(words, " ") + "\n")
	}
	return table.String()
}
