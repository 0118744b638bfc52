package custom

import (
	"fmt"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/read/tree"
)

// DefinitionFromTemplate defines the constraints of a Gatekeeper ConstraintTemplate,
// whose manifest load returns. It is called once at most.
func DefinitionFromTemplate(load func() *tree.Node) *api.Definition {
	define := sync.OnceValue(func() *definedVersion { return constraintsOf(load()) })
	return lazily(func(version string) (*definedVersion, error) {
		if !slices.Contains([]string{"v1", "v1beta1", "v1alpha1"}, version) {
			return nil, fmt.Errorf("constraints have no version %s", version)
		}
		return define(), nil
	})
}

func constraintsOf(template *tree.Node) *definedVersion {
	spec := *openObject()
	if parameters := parametersOf(template); parameters != nil {
		// The other fields are Gatekeeper's own, and vary with its version.
		anything := apiextensions.JSONSchemaProps{XPreserveUnknownFields: new(true)}
		spec = apiextensions.JSONSchemaProps{Type: "object", Properties: map[string]apiextensions.JSONSchemaProps{
			"parameters": *parameters, "match": anything, "enforcementAction": anything, "scopedEnforcementActions": anything,
		}}
	}
	return &definedVersion{
		origin: "the ConstraintTemplate " + template.Get("metadata", "name").Str(),
		scope:  apiextensions.ClusterScoped,
		schema: &apiextensions.JSONSchemaProps{Type: "object", Properties: map[string]apiextensions.JSONSchemaProps{"spec": spec, "status": *openObject()}},
		status: &apiextensions.CustomResourceSubresourceStatus{},
	}
}

// parametersOf returns the schema of spec.parameters, if the template has one that binds.
func parametersOf(template *tree.Node) *apiextensions.JSONSchemaProps {
	validation := template.Get("spec", "crd", "spec", "validation")
	legacy := template.Get("apiVersion").Str() != "templates.gatekeeper.sh/v1"
	if stated := validation.Get("legacySchema"); stated.IsSet() {
		legacy = stated.Bool()
	}
	if legacy {
		return nil
	}
	parameters := readSchema(validation)
	if parameters == nil || isRefused(&apiextensions.JSONSchemaProps{Type: "object", Properties: map[string]apiextensions.JSONSchemaProps{"parameters": *parameters}}) {
		return nil
	}
	return parameters
}
