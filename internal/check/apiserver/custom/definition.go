package custom

import (
	"cmp"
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
)

type kindKey struct {
	release release.Minor
	gvk     schema.GroupVersionKind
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
	return lazily(func(name string) *definedVersion { return versionOfCRD(load(), name) })
}

// SchemaOnly returns a definition that checks an object's metadata and lets all else pass.
func SchemaOnly() *api.Definition {
	return lazily(func(string) *definedVersion { return &definedVersion{schema: openObject()} })
}

func openObject() *apiextensions.JSONSchemaProps {
	return &apiextensions.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
}

// lazily returns a definition that compiles each version when an object first needs it.
// The function define returns nil for a version that has no usable schema.
func lazily(define func(version string) *definedVersion) *api.Definition {
	// kinds maps a kindKey to a func() *Kind.
	var kinds sync.Map
	return &api.Definition{Kind: func(request api.Request) api.Kind {
		key := kindKey{request.Release, request.GVK}
		compiled, found := kinds.Load(key)
		if !found {
			compiled, _ = kinds.LoadOrStore(key, sync.OnceValue(func() *Kind {
				if defined := define(key.gvk.Version); defined != nil {
					return compileKind(key.release, key.gvk, defined)
				}
				return nil
			}))
		}
		if kind := compiled.(func() *Kind)(); kind != nil && request.Object.Kind() == tree.Map {
			return kind
		}
		return nil
	}}
}

func versionOfCRD(crd *tree.Node, name string) *definedVersion {
	// A CRD that keeps unknown fields dates from v1beta1, whose schemas need not be complete.
	if crd.Get("apiVersion").Str() != apiextensionsv1.SchemeGroupVersion.String() || crd.Get("spec", "preserveUnknownFields").Bool() {
		return nil
	}
	versions := crd.Get("spec", "versions").Items()
	for i := range versions {
		listed := &versions[i]
		if listed.Get("name").Str() != name {
			continue
		}
		defined := &definedVersion{
			origin:      "the CRD " + crd.Get("metadata", "name").Str(),
			schema:      readSchema(listed.Get("schema")),
			deprecation: deprecationOf(crd.Get("spec"), listed),
		}
		if defined.schema == nil {
			return nil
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
		return defined
	}
	return nil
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
	d := decode.New(api.Request{Release: release.Newest, Object: holder})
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
	fault := &api.Fault{
		Reason: api.Advice, Path: diag.At("apiVersion"), Help: "see the project that owns the CRD for what replaces it",
		Message: explain.WithDetail(fmt.Sprintf("%s/%s %s is deprecated", group, name, spec.Get("names", "kind").Str()), cause.PlainDetail(listed.Get("deprecationWarning").Str())),
	}
	if successor != "" {
		fault.Help = fmt.Sprintf("move to %s/%s", group, successor)
	}
	return fault
}
