package crds

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/version"

	"github.com/knvet/knvet/internal/resolve/catalog"
)

// servedVersions are those of all the copies of a CRD in one source.
type servedVersions struct {
	versions []string
	from     catalog.Provenance
}

// addRetired adds the wanted versions that the source's CRDs have left behind, unless pins has them.
// One that is newer than all that they serve may be of a later release.
func (s *search) addRetired(pins catalog.Pins) {
	// A maker's default branch may have dropped what its releases still serve.
	if !s.released && !s.configured {
		return
	}
	for _, gvk := range s.wanted {
		defined := s.defined[gvk.GroupKind()]
		served := slices.Compact(slices.SortedFunc(slices.Values(defined.versions), newestFirst))
		isLeftBehind := len(served) > 0 && newestFirst(served[0], gvk.Version) < 0
		if isLeftBehind && !slices.Contains(served, gvk.Version) && pins[gvk] == nil {
			pins.Retire(gvk, served, defined.from)
		}
	}
}

// newestFirst orders versions by when they came. Kubernetes' own order puts v1 before v2beta1.
func newestFirst(a, b string) int {
	return cmp.Or(cmp.Compare(majorOf(b), majorOf(a)), version.CompareKubeAwareVersionStrings(b, a))
}

func majorOf(apiVersion string) int {
	number := strings.TrimPrefix(apiVersion, "v")
	if end := strings.IndexFunc(number, unicode.IsLetter); end >= 0 {
		number = number[:end]
	}
	major, _ := strconv.Atoi(number)
	return major
}
