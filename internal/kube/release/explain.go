package release

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/knvet/knvet/internal/support/nearest"
)

// replacements are the help for kinds that no later version of themselves succeeds.
var replacements = map[string]string{
	"PodSecurityPolicy": "enforce Pod Security Standards instead, with the pod-security.kubernetes.io/enforce label on each Namespace",
	"Endpoints":         "use a discovery.k8s.io/v1 EndpointSlice instead",
	"PodPreset":         "set the values in each pod template instead",
}

// WhyNotServed explains a built-in group's kind, or a Misspelt one, that Lookup does not find.
func (m Minor) WhyNotServed(gvk schema.GroupVersionKind) (message, help string) {
	kind := builtin().byGVK[gvk]
	if kind == nil {
		return m.whyUnknown(gvk)
	}
	name, help := kind.APIVersion()+" "+kind.Kind, m.moveOn(gvk)
	orElse := func(other string) string {
		if help == "" {
			return other
		}
		return help + ", or " + other
	}
	later := kind.Served.After(m)
	switch {
	case kind.Exists.Has(m):
		return fmt.Sprintf("%s is off by default in Kubernetes %s", name, m),
			orElse(m.servedLater(gvk, "have the cluster's administrator enable this API")) + "; if the cluster enables it, add " + kind.APIVersion() + " to the apis setting"
	case later != 0:
		return fmt.Sprintf("%s is not served by Kubernetes %s: it was added in %s", name, m, later.First()),
			orElse(upgradeTo(later.First()))
	case kind.Exists.After(m) != 0:
		return fmt.Sprintf("%s is not served by Kubernetes %s: it was added in %s, off by default", name, m, kind.Exists.After(m).First()),
			orElse(m.servedLater(gvk, "remove the object"))
	case help == "":
		help = m.servedLater(gvk, "remove the object: the kind has no successor")
	}
	return fmt.Sprintf("%s was removed in Kubernetes %s", name, kind.Removed), help
}

func upgradeTo(m Minor) string {
	return fmt.Sprintf("set kubernetes-version if the cluster runs %s or later", m)
}

// servedLater names the first later release that serves any version of the kind.
func (m Minor) servedLater(gvk schema.GroupVersionKind, otherwise string) string {
	for later := m + 1; later <= Newest; later++ {
		if kind, found := later.Successor(gvk); found {
			return fmt.Sprintf("use apiVersion %s on Kubernetes %s or later", kind.APIVersion(), later)
		}
	}
	return otherwise
}

// moveOn says what to write in place of a kind's version, if there is anything.
func (m Minor) moveOn(gvk schema.GroupVersionKind) string {
	if successor, found := m.Successor(gvk); found && successor.GVK() != gvk {
		return "use apiVersion " + successor.APIVersion()
	}
	return replacements[gvk.Kind]
}

// Successor returns the most stable version of the kind that m serves, in its own group if there is one.
func (m Minor) Successor(gvk schema.GroupVersionKind) (Kind, bool) {
	return preferred(m.Kinds(), gvk)
}

func preferred(kinds []Kind, gvk schema.GroupVersionKind) (best Kind, found bool) {
	for _, kind := range kinds {
		if kind.Kind != gvk.Kind {
			continue
		}
		better := version.CompareKubeAwareVersionStrings(kind.Version, best.Version) > 0
		if (kind.Group == gvk.Group) != (best.Group == gvk.Group) {
			better = kind.Group == gvk.Group
		}
		if !found || better {
			best, found = kind, true
		}
	}
	return best, found
}

// whyUnknown explains what no release has ever had.
func (m Minor) whyUnknown(gvk schema.GroupVersionKind) (message, help string) {
	apiVersion := gvk.GroupVersion().String()
	if _, isKind := preferred(builtin().kinds, gvk); isKind {
		if help = m.moveOn(gvk); help == "" {
			help = m.servedLater(gvk, fmt.Sprintf("remove the object: Kubernetes %s serves no version of it by default", m))
		}
		return fmt.Sprintf("Kubernetes has no %s in apiVersion %s", gvk.Kind, apiVersion), help
	}
	message = fmt.Sprintf("Kubernetes has no kind %s in apiVersion %s", gvk.Kind, apiVersion)
	right, found := m.nearestKind(gvk)
	switch {
	case !found:
		return message, "correct the kind; if it is a custom resource, give it the apiVersion of its CRD"
	case right.APIVersion() == apiVersion:
		return message, fmt.Sprintf("did you mean %s?", right.Kind)
	default:
		return message, fmt.Sprintf("did you mean %s, in apiVersion %s?", right.Kind, right.APIVersion())
	}
}

// nearestKind looks in the same API version first.
func (m Minor) nearestKind(gvk schema.GroupVersionKind) (Kind, bool) {
	all := m.Kinds()
	same := slices.DeleteFunc(slices.Clone(all), func(kind Kind) bool { return kind.Group != gvk.Group || kind.Version != gvk.Version })
	for _, kinds := range [][]Kind{same, all} {
		names := make([]string, len(kinds))
		for i, kind := range kinds {
			names[i] = kind.Kind
		}
		if name, found := nearest.To(gvk.Kind, names); found {
			return preferred(kinds, gvk.GroupVersion().WithKind(name))
		}
	}
	return Kind{}, false
}

// Misspelt recognises a built-in kind under a group that no CRD can have, since
// it lacks a dot: app/v1 Deployment. It returns the kind's newest right spelling.
func Misspelt(gvk schema.GroupVersionKind) (right schema.GroupVersionKind, ok bool) {
	if strings.Contains(gvk.Group, ".") || IsBuiltinGroup(gvk.Group) {
		return right, false
	}
	kind, found := Newest.Successor(gvk)
	if !found {
		kind, found = preferred(builtin().kinds, gvk)
	}
	return kind.GVK(), found
}

// Deprecation explains a kind that m serves but has deprecated.
func (m Minor) Deprecation(gvk schema.GroupVersionKind) (message, help string, deprecated bool) {
	kind := builtin().byGVK[gvk]
	if kind == nil || !kind.Exists.Has(m) || kind.Deprecated == 0 || kind.Deprecated > m {
		return "", "", false
	}
	message = fmt.Sprintf("%s %s is deprecated since Kubernetes %s", kind.APIVersion(), kind.Kind, kind.Deprecated)
	if kind.Removed != 0 {
		message += fmt.Sprintf(" and removed in %s", kind.Removed)
	}
	if help = m.moveOn(gvk); help == "" {
		help = "plan to do without it"
	}
	return message, help, true
}
