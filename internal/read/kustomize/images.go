package kustomize

import (
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/filters/imagetag"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/knvet/knvet/internal/kube/known"
)

// setImage does what the plugin does, and notes whether the entry matches an image.
func (b *build) setImage(a *accumulator, plugin *imageTransformer) error {
	name, err := regexp.Compile("^" + plugin.ImageTag.Name + "([:@].*)?$")
	matched := err == nil && slices.ContainsFunc(a.objects, func(o *object) bool {
		return o.GetKind() != known.CRD.Kind && hasContainerImage(o.YNode(), name)
	})
	inFields := imagetag.Filter{ImageTag: plugin.ImageTag, FsSlice: plugin.FieldSpecs}
	inFields.WithMutationTracker(func(_, _, _ string, _ *yaml.RNode) { matched = true })
	err = a.change(b.step(Setter), a.objects, func(m resmap.ResMap) error {
		if err := m.ApplyFilter(imagetag.LegacyFilter{ImageTag: plugin.ImageTag}); err != nil {
			return err
		}
		return m.ApplyFilter(inFields)
	})
	if matched {
		b.warn(entryMatched, "")
	} else if !a.lacksObjects {
		b.warn(UnmatchedImage, plugin.ImageTag.Name)
	}
	return err
}

// hasContainerImage looks where kustomize does in any kind: in every list of containers.
func hasContainerImage(node *yaml.Node, name *regexp.Regexp) bool {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && (node.Content[i-1].Value == "containers" || node.Content[i-1].Value == "initContainers") &&
			slices.ContainsFunc(child.Content, func(container *yaml.Node) bool { return name.MatchString(textOf(container, "image")) }) {
			return true
		}
		if hasContainerImage(child, name) {
			return true
		}
	}
	return false
}

// textOf returns the value of a field of a map, or "".
func textOf(node *yaml.Node, key string) string {
	for i := 1; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i-1].Value == key {
			return node.Content[i].Value
		}
	}
	return ""
}
