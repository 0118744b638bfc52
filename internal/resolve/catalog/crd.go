package catalog

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// CRD is what defines a custom kind.
type CRD struct {
	// Source is a CustomResourceDefinition or a ConstraintTemplate. It is nil for the kinds
	// of Config Sync and kpt, which are known without one, and for a CRD that has an Origin.
	Source *manifest.Object
	// Origin is set on a definition from a schema catalogue or from .knvet-crds, and names
	// it in messages. Such a one has a single version, and tells nothing of the others.
	Origin string
	// FromCatalog is set if it was made from a catalogue's schema, which may lack the cluster's newer fields.
	FromCatalog bool
	// IsBundled is set if it is knvet's own, which counts as a catalogue's.
	IsBundled bool
	Kind      schema.GroupKind
	// Resource is the kind's plural.
	Resource string
	Scope    Scope
	// Served lists the versions that can be applied.
	Served []string
	// Retired is set on a CRD with an Origin that only records that this version is no longer served.
	Retired string
	// LibraryTemplate is the ConstraintTemplate of this kind in Gatekeeper's library. The cluster's may differ.
	LibraryTemplate *tree.Node
	// Malformed is set if the versions could not be read, which is the CRD's own fault.
	Malformed bool
	// Manifest returns the CRD or template. It is nil if only the objects' metadata can be checked.
	Manifest func() *tree.Node
}

// Finder returns the CRD of a kind, or nil.
type Finder func(schema.GroupKind) *CRD

// Defines reports whether objects like this one define a kind.
func Defines(object *manifest.Object) bool {
	return object.Is(known.CRD) || object.Is(known.ConstraintTemplate)
}

// NewCRD summarises an object that Defines a kind. It returns nil for any other, or if no kind is named.
func NewCRD(source *manifest.Object) *CRD {
	if !Defines(source) {
		return nil
	}
	// Nearly all of it is a schema, which lies deeper than spec.crd.spec.names.kind.
	root := source.Content().UnpackTo(5)
	crd := fromDefinition(source, root.Get("spec"))
	if source.Is(known.ConstraintTemplate) {
		crd = fromTemplate(source, root.Get("spec", "crd", "spec"))
	}
	if crd.Kind.Kind == "" || crd.Kind.Group == "" {
		return nil
	}
	return crd
}

func fromDefinition(source *manifest.Object, spec *tree.Node) *CRD {
	crd := &CRD{
		Source:   source,
		Kind:     schema.GroupKind{Group: spec.Get("group").Str(), Kind: spec.Get("names", "kind").Str()},
		Resource: spec.Get("names", "plural").Str(),
		Scope:    scopeOf(spec.Get("scope").Str() != "Cluster"),
		Manifest: source.Tree,
	}
	versions := spec.Get("versions").Items()
	for _, version := range versions {
		served := version.Get("served")
		crd.Malformed = crd.Malformed || served.IsSet() && served.Kind() != tree.Bool || version.Get("name").Str() == ""
		if served.Bool() {
			crd.Served = append(crd.Served, version.Get("name").Str())
		}
	}
	if only := spec.Get("version").Str(); len(versions) == 0 && only != "" {
		crd.Served = []string{only}
	}
	crd.Malformed = crd.Malformed || len(versions)+len(crd.Served) == 0
	return crd
}

func fromTemplate(source *manifest.Object, spec *tree.Node) *CRD {
	kind := spec.Get("names", "kind").Str()
	return &CRD{
		Source:   source,
		Kind:     schema.GroupKind{Group: known.ConstraintGroup, Kind: kind},
		Resource: strings.ToLower(kind),
		Scope:    ClusterScoped,
		Served:   []string{"v1", "v1beta1", "v1alpha1"},
		Manifest: source.Tree,
	}
}

// Serves reports whether the version can be applied.
func (c *CRD) Serves(version string) bool { return slices.Contains(c.Served, version) }

// MayNeedWebhook reports whether it may take a webhook to bring an object from one version to another.
func (c *CRD) MayNeedWebhook() bool {
	return c.Origin != "" || c.Source != nil && c.Source.Tree().Get("spec", "conversion", "strategy").Str() == "Webhook"
}

// oneVersion returns the CRD for a manifest that defines a single version, and may lack a scope.
func oneVersion(definition *tree.Node, origin string) *CRD {
	spec := definition.Get("spec")
	crd := fromDefinition(nil, spec)
	crd.Origin, crd.Manifest = origin, func() *tree.Node { return definition }
	if !spec.Get("scope").IsSet() {
		crd.Scope = UnknownScope
	}
	return crd
}

// own returns the CRD of a kind that Config Sync or kpt installs, or nil.
func own(kind schema.GroupKind) *CRD { return ownCRDs()[kind] }

var ownCRDs = sync.OnceValue(func() map[schema.GroupKind]*CRD {
	crds := map[schema.GroupKind]*CRD{}
	for _, kind := range []schema.GroupKind{
		known.Repo, known.HierarchyConfig, known.ClusterSelector, known.NamespaceSelector, known.Sync, known.Cluster,
		known.RootSync, known.RepoSync, known.ResourceGroup, {Group: known.ConfigManagementGroup, Kind: "ConfigManagement"},
	} {
		crds[kind] = newOwn(kind)
	}
	return crds
})

func newOwn(kind schema.GroupKind) *CRD {
	crd := &CRD{Kind: kind, Resource: strings.ToLower(kind.Kind) + "s", Scope: ClusterScoped, Served: []string{"v1"}}
	switch kind {
	case known.Cluster:
		crd.Served = []string{"v1alpha1"}
	case known.RootSync, known.RepoSync:
		crd.Scope, crd.Served, crd.Manifest = Namespaced, []string{"v1beta1", "v1alpha1"}, syncDefinition(kind)
	case known.ResourceGroup:
		crd.Scope, crd.Served = Namespaced, []string{"v1alpha1"}
	}
	return crd
}
