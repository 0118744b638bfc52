package configconnector

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

// kind is what a CRD says of one version.
type kind struct {
	schema.GroupVersionKind
	// spec is the schema of that field, and nil without a definition.
	spec *tree.Node
	// labelled is set if the CRD has one of the WebhookLabels.
	labelled bool
}

// Kinds reads each definition once. It is not safe for concurrent use.
type Kinds map[definition]kind

type definition struct {
	crd *catalog.CRD
	gvk schema.GroupVersionKind
}

func (k Kinds) of(o *target.Object) kind {
	key := definition{o.CRD, o.GVK}
	found, read := k[key]
	if !read {
		found.GroupVersionKind = o.GVK
		if o.CRD != nil && o.CRD.Manifest != nil {
			crd := o.CRD.Manifest()
			found.labelled = hasWebhookLabel(crd)
			for _, version := range crd.Get("spec", "versions").Items() {
				if version.Get("name").Str() == o.GVK.Version {
					found.spec = version.Get("schema", "openAPIV3Schema", "properties", "spec")
				}
			}
		}
		k[key] = found
	}
	return found
}

// isReference recognises the schema of a reference to another object or a cloud resource.
func isReference(s *tree.Node) bool {
	return s.Get("properties", "name") != nil && (s.Get("properties", "external") != nil || s.Get("properties", "namespace") != nil)
}

func requires(s *tree.Node, field string) bool {
	return slices.ContainsFunc(s.Get("required").Items(), func(name tree.Node) bool { return name.Text == field })
}
