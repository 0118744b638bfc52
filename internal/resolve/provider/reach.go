package provider

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Reach is where a sync can put objects, as far as the object that declares it shows.
type Reach struct {
	// Namespaces is nil if it can write to any.
	Namespaces []string
	// IsChart is set if it installs a chart.
	IsChart bool
	// Names are those that a chart may give its objects: that of its release, and the keys and texts of its values.
	Names []string
}

// ReachOf takes a chart to write to its release's namespace, and to those that its values name.
func ReachOf(declaring *manifest.Object) (reach Reach) {
	if declaring == nil {
		return reach
	}
	switch declaring.GroupKind() {
	case known.HelmRelease:
		spec := declaring.Get("spec")
		own := cmp.Or(spec.Get("targetNamespace").Str(), declaring.Namespace)
		reach = Reach{Namespaces: append(namespacesIn(spec.Get("values")), own), IsChart: true}
		reach.Names = namesIn(declaring, spec.Get("values"))
	case known.Application:
		spec := declaring.Get("spec")
		if len(firstSet(spec, at("source.chart", "sources.chart"))) > 0 {
			values := slices.Concat(namespacesIn(spec.Get("source")), namespacesIn(spec.Get("sources")))
			reach = Reach{Namespaces: append(values, spec.Get("destination", "namespace").Str()), IsChart: true}
			reach.Names = namesIn(declaring, spec)
		}
	case known.FluxKustomization:
		// What goes to Flux's own namespace is likely to declare more syncs.
		if target := declaring.Get("spec", "targetNamespace").Str(); target != known.FluxNamespace {
			reach.Namespaces = []string{target}
		}
	case known.RepoSync:
		reach.Namespaces = []string{declaring.Namespace}
	}
	if slices.Contains(reach.Namespaces, "") || slices.ContainsFunc(reach.Namespaces, IsPattern) {
		reach.Namespaces = nil
	}
	slices.Sort(reach.Namespaces)
	reach.Namespaces = slices.Compact(reach.Namespaces)
	return reach
}

// namespacesIn returns the texts below a node whose keys have the word namespace.
func namespacesIn(node *tree.Node) (namespaces []string) {
	if node == nil {
		return nil
	}
	if strings.Contains(strings.ToLower(node.Key), "namespace") {
		namespaces = textsAt(node, nil)
	}
	for i := range node.Children {
		namespaces = append(namespaces, namespacesIn(&node.Children[i])...)
	}
	return namespaces
}

func namesIn(release *manifest.Object, values *tree.Node) []string {
	names := []string{release.Name}
	for _, node := range values.All() {
		names = append(names, node.Key, node.Str())
	}
	slices.Sort(names)
	return slices.Compact(names)
}
