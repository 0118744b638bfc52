package record

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
)

// servedKind is how a cluster serves a kind.
type servedKind struct {
	resource   string
	namespaced bool
	// versions has the most stable one first.
	versions []string
}

// discover returns the kinds that can be read, and the groups that did not answer, whose kinds may exist unseen.
func discover(client discovery.DiscoveryInterface) (kinds map[schema.GroupKind]servedKind, silent map[string]bool, err error) {
	_, lists, err := client.ServerGroupsAndResources()
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, nil, err
	}
	kinds, silent = map[schema.GroupKind]servedKind{}, map[string]bool{}
	for groupVersion := range failed {
		silent[groupVersion.Group] = true
	}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			if strings.Contains(resource.Name, "/") || !slices.Contains(resource.Verbs, "get") {
				continue
			}
			gvk := schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind)
			kinds[gvk.GroupKind()] = servedKind{resource.Name, resource.Namespaced, append(kinds[gvk.GroupKind()].versions, gvk.Version)}
		}
	}
	for _, kind := range kinds {
		slices.SortFunc(kind.versions, func(a, b string) int { return version.CompareKubeAwareVersionStrings(b, a) })
	}
	return kinds, silent, nil
}

// at returns the resource in the version that is asked for, if that is served.
func (k servedKind) at(group, version string) schema.GroupVersionResource {
	if !slices.Contains(k.versions, version) {
		version = k.versions[0]
	}
	return schema.GroupVersionResource{Group: group, Version: version, Resource: k.resource}
}

// servedVersion is the release whose API the server has, which may be older than its binary.
func servedVersion(info *version.Info) string {
	emulated := "v" + info.EmulationMajor + "." + strings.TrimSuffix(info.EmulationMinor, "+")
	if info.EmulationMinor == "" || strings.HasPrefix(info.GitVersion, emulated+".") {
		return info.GitVersion
	}
	return emulated
}
