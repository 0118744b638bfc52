package hint

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

// KindAdvice is the help for an unknown kind, and the group of the findings that it is true of.
type KindAdvice struct {
	Path        diag.Path
	Help, Group string
	// Specific is set if there is more to say than that a CRD is needed.
	Specific bool
}

// Kind returns the advice for a kind that no available CRD defines.
func Kind(t *target.Sync, gvk schema.GroupVersionKind) KindAdvice {
	const provide = "run knvet crds pull, or name the CRD's file or directory in crds"
	var names, versions []string
	for _, near := range t.KindsIn(gvk.Group) {
		name := near.Kind
		if name == strings.ToLower(name) {
			name = nearest.CasedLike(name, gvk.Kind)
		}
		if names = append(names, name); name == gvk.Kind && near.Version != "" {
			versions = append(versions, near.Version)
		}
	}
	group, nearGroup := nearest.To(gvk.Group, t.Catalog.GroupsOf(gvk.Kind))
	switch meant, found := nearest.To(gvk.Kind, names); {
	case len(versions) > 0:
		slices.Sort(versions)
		return KindAdvice{diag.AtKind, fmt.Sprintf("it is defined at %s only; if the cluster serves %s too, %s",
			strings.Join(slices.Compact(versions), " and "), gvk.Version, provide), gvk.String(), true}
	case meant == gvk.Kind:
		return KindAdvice{
			diag.AtKind,
			"the package's CRD goes to other clusters only: select the two for the same ones",
			gvk.Group,
			true,
		}
	case found:
		return KindAdvice{diag.AtKind, "did you mean " + meant + "? If not, " + provide, gvk.GroupKind().String(), true}
	case nearGroup:
		return KindAdvice{
			diag.AtAPIVersion,
			"a CRD defines it in the group " + group + ": correct the one of the two groups that is misspelt, " +
				"or else " + provide,
			gvk.GroupKind().String(),
			true,
		}
	default:
		return KindAdvice{diag.AtKind, provide, gvk.Group, false}
	}
}
