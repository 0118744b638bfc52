package custom

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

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

// constraintSpec is the schema that Gatekeeper gives the spec of every constraint, less its parameters.
const constraintSpec = `
openAPIV3Schema:
  type: object
  properties:
    enforcementAction: &text {type: string}
    scopedEnforcementActions:
      type: array
      items:
        type: object
        properties:
          action: *text
          enforcementPoints: {type: array, items: {type: object, properties: {name: *text}}}
    match:
      type: object
      properties:
        kinds: {type: array, items: {type: object, properties: {apiGroups: &texts {type: array, items: *text}, kinds: *texts}}}
        name: &glob {type: string, pattern: '^\*?[-:a-z0-9]*\*?$'}
        namespaces: &globs {type: array, items: *glob}
        excludedNamespaces: *globs
        labelSelector: &selector
          type: object
          properties:
            matchLabels: {type: object, additionalProperties: *text}
            matchExpressions:
              type: array
              items: {type: object, required: [key, operator], properties: {key: *text, operator: *text, values: *texts}}
        namespaceSelector: *selector
        scope: *text
        source: {type: string, enum: [All, Generated, Original]}
`

// constraintsOf takes a nil template for one that is not available.
func constraintsOf(template *tree.Node) *definedVersion {
	holder, _, err := tree.Parse([]byte(constraintSpec), tree.YAML12)
	utilruntime.Must(err)
	spec := *readSchema(holder)
	spec.Properties["parameters"] = *cmp.Or(parametersOf(template), &apiextensions.JSONSchemaProps{XPreserveUnknownFields: new(true)})
	name := apiextensions.JSONSchemaProps{Type: "string", MaxLength: new(int64(63))}
	return &definedVersion{
		origin: "the ConstraintTemplate " + cmp.Or(template.Get("metadata", "name").Str(), "of this kind"),
		scope:  apiextensions.ClusterScoped,
		schema: &apiextensions.JSONSchemaProps{Type: "object", Properties: map[string]apiextensions.JSONSchemaProps{
			"metadata": {Type: "object", Properties: map[string]apiextensions.JSONSchemaProps{"name": name}}, "spec": spec, "status": *openObject(),
		}},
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
