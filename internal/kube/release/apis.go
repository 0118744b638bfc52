package release

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// APIs are what a cluster enables beyond the defaults, each as GROUP/VERSION or GROUP/VERSION/RESOURCE.
type APIs []string

// ParseAPIs checks the entries. One of a built-in group must exist in some release.
// As in the server's --runtime-config, an entry may end in =true.
func ParseAPIs(entries []string) (APIs, error) {
	var apis APIs
	for _, entry := range entries {
		entry = strings.TrimSuffix(entry, "=true")
		parts := strings.Split(entry, "/")
		if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") || strings.ContainsAny(entry, "= ") {
			return nil, fmt.Errorf("%q is not an API version such as resource.k8s.io/v1beta2", entry)
		}
		if exists := slices.ContainsFunc(builtin().kinds, APIs{entry}.enable); !exists && IsBuiltinGroup(parts[0]) {
			return nil, fmt.Errorf("no release from %s to %s has the API %s", Oldest, Newest, entry)
		}
		apis = append(apis, entry)
	}
	return apis, nil
}

// enabledAPI matches an entry of --runtime-config, as a flag or a map of YAML has it.
var enabledAPI = regexp.MustCompile(`([\w.-]+/[\w/]+)["']?\s*[=:]\s*["']?true\b`)

// APIsEnabledIn returns what a piece of an API server's configuration sets to true.
func APIsEnabledIn(text string) (apis APIs) {
	for _, match := range enabledAPI.FindAllStringSubmatch(text, -1) {
		apis = append(apis, match[1])
	}
	return apis
}

func (a APIs) enable(kind Kind) bool {
	version := kind.APIVersion()
	stages := map[string]bool{"api/all": true, "api/alpha": strings.Contains(kind.Version, "alpha"), "api/beta": strings.Contains(kind.Version, "beta")}
	return kind.Exists != 0 && slices.ContainsFunc(a, func(entry string) bool {
		return entry == version || entry == version+"/"+kind.Resource || stages[entry]
	})
}

// Serves returns the kind if m serves it, by default or because the APIs enable it.
func (m Minor) Serves(gvk schema.GroupVersionKind, apis APIs) (Kind, bool) {
	kind, exists := m.Has(gvk)
	return kind, exists && (kind.Served.Has(m) || apis.enable(kind))
}

// Enabled returns the kinds that m serves only because the APIs enable them.
func (m Minor) Enabled(apis APIs) []Kind {
	return slices.DeleteFunc(slices.Clone(builtin().kinds), func(kind Kind) bool { return !kind.Exists.Has(m) || kind.Served.Has(m) || !apis.enable(kind) })
}
