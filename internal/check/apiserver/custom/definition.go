package custom

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/check/apiserver/explain"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/memo"
)

type kindKey struct {
	features release.Features
	gvk      schema.GroupVersionKind
}

// definedVersion is what a definition says of one version.
type definedVersion struct {
	// origin names the definition in messages.
	origin string
	// scope is empty if each object decides.
	scope  apiextensions.ResourceScope
	schema *apiextensions.JSONSchemaProps
	status *apiextensions.CustomResourceSubresourceStatus
	scale  *apiextensions.CustomResourceSubresourceScale
	// deprecation is nil unless the version is deprecated.
	deprecation *api.Fault
}

// NewDefinition defers reading a CRD's manifest to load, which is called once at most.
func NewDefinition(load func() *tree.Node) *api.Definition {
	load = sync.OnceValue(load)
	return lazily(func(name string) (*definedVersion, error) { return versionOfCRD(load(), name) })
}

// SchemaOnly returns a definition that checks an object's metadata and lets all else pass.
func SchemaOnly() *api.Definition {
	return lazily(func(string) (*definedVersion, error) { return &definedVersion{schema: openObject()}, nil })
}

func openObject() *apiextensions.JSONSchemaProps {
	return &apiextensions.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
}

// lazily returns a definition that compiles each version when an object first needs it.
// The function define says why if a version has no usable schema.
func lazily(define func(version string) (*definedVersion, error)) *api.Definition {
	var kinds memo.Results[kindKey, api.Kind]
	return &api.Definition{Kind: func(request api.Request) (api.Kind, error) {
		if request.Object.Kind() != tree.Map {
			return nil, errors.New("it is not a map")
		}
		key := kindKey{request.Features, request.GVK}
		return kinds.Get(key, func() (api.Kind, error) {
			defined, err := define(key.gvk.Version)
			if err != nil {
				return nil, err
			}
			if kind := compileKind(key.features, key.gvk, defined); kind != nil {
				return kind, nil
			}
			return nil, errors.New(defined.invalidSchema())
		})
	}}
}

// invalidSchema says why objects of the version are not checked.
func (v *definedVersion) invalidSchema() string { return "the schema in " + v.origin + " is not valid" }

func versionOfCRD(crd *tree.Node, name string) (*definedVersion, error) {
	origin := "the CRD " + crd.Get("metadata", "name").Str()
	// A CRD that keeps unknown fields dates from v1beta1, whose schemas need not be complete.
	if crd.Get("apiVersion").Str() != apiextensionsv1.SchemeGroupVersion.String() || crd.Get("spec", "preserveUnknownFields").Bool() {
		return nil, fmt.Errorf("%s is in the style of apiextensions.k8s.io/v1beta1, whose schemas need not be complete", origin)
	}
	versions := crd.Get("spec", "versions").Items()
	for i := range versions {
		listed := &versions[i]
		if listed.Get("name").Str() != name {
			continue
		}
		defined := &definedVersion{
			origin:      origin,
			schema:      readSchema(listed.Get("schema")),
			deprecation: deprecationOf(crd.Get("spec"), listed),
		}
		if defined.schema == nil {
			return nil, errors.New(defined.invalidSchema())
		}
		if scope := apiextensions.ResourceScope(crd.Get("spec", "scope").Str()); scope == apiextensions.ClusterScoped || scope == apiextensions.NamespaceScoped {
			defined.scope = scope
		}
		if listed.Get("subresources", "status").IsSet() {
			defined.status = &apiextensions.CustomResourceSubresourceStatus{}
		}
		if scale := listed.Get("subresources", "scale"); scale.Get("specReplicasPath").Str() != "" {
			defined.scale = scaleOf(scale)
		}
		return defined, nil
	}
	return nil, fmt.Errorf("%s has no version %s", origin, name)
}

func scaleOf(n *tree.Node) *apiextensions.CustomResourceSubresourceScale {
	scale := &apiextensions.CustomResourceSubresourceScale{
		SpecReplicasPath:   n.Get("specReplicasPath").Str(),
		StatusReplicasPath: n.Get("statusReplicasPath").Str(),
	}
	if selector := n.Get("labelSelectorPath").Str(); selector != "" {
		scale.LabelSelectorPath = &selector
	}
	return scale
}

// readSchema returns the holder's openAPIV3Schema, or nil if it has none that decodes.
func readSchema(holder *tree.Node) *apiextensions.JSONSchemaProps {
	const key = "openAPIV3Schema"
	if !holder.Get(key).IsSet() {
		return nil
	}
	var external apiextensionsv1.JSONSchemaProps
	d := decode.New(api.Request{Features: release.Features{Release: release.Newest}, Object: holder})
	d.At(diag.At(key), "apiextensions.v1.JSONSchemaProps", &external)
	if slices.ContainsFunc(d.Faults, api.Fault.Undecodable) {
		return nil
	}
	var internal apiextensions.JSONSchemaProps
	if apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &internal, nil) != nil {
		return nil
	}
	return &internal
}

func deprecationOf(spec, listed *tree.Node) *api.Fault {
	if !listed.Get("deprecated").Bool() {
		return nil
	}
	group, name := spec.Get("group").Str(), listed.Get("name").Str()
	successor := ""
	for _, other := range spec.Get("versions").Items() {
		otherName := other.Get("name").Str()
		if other.Get("served").Bool() && !other.Get("deprecated").Bool() && version.CompareKubeAwareVersionStrings(otherName, cmp.Or(successor, name)) > 0 {
			successor = otherName
		}
	}
	fault := &api.Fault{Reason: api.Advice, Finding: diag.Finding{
		Path:    diag.At("apiVersion"),
		Help:    "see the project that owns the CRD for what replaces it",
		Message: explain.WithDetail(fmt.Sprintf("%s/%s %s is deprecated", group, name, spec.Get("names", "kind").Str()), cause.PlainDetail(listed.Get("deprecationWarning").Str())),
	}}
	if successor != "" {
		fault.Help = fmt.Sprintf("move to %s/%s", group, successor)
	}
	return fault
}
