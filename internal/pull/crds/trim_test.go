package crds

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/tree"
)

func trimmed(t *testing.T, gvk schema.GroupVersionKind, labels, root string) (definition, schemaOf *tree.Node) {
	t.Helper()
	crd, _, err := tree.Parse([]byte(`{metadata: {name: a, labels: `+labels+`}, spec: {versions: [
  {name: v1, served: true, subresources: {status: {}}, schema: {openAPIV3Schema: `+root+`}}]}}`), tree.YAML12)
	require.NoError(t, err)
	definition = trim(crd, gvk)
	return definition, definition.Get("spec", "versions").Items()[0].Get("schema", "openAPIV3Schema")
}

func TestTrimKeepsWhatChecksRead(t *testing.T) {
	definition, root := trimmed(t, schema.GroupVersionKind{Group: "sql.cnrm.cloud.google.com", Version: "v1"}, `{cnrm.cloud.google.com/tf2crd: "true", team: a}`, `{properties: {
  description: {type: string, description: Prose., default: {description: kept}},
  zone: {description: Optional. Immutable. Where it is.},
  external: {description: "Allowed value: The 'id' field of a 'ComputeNetwork' resource."},
  status: {properties: {ready: {type: boolean}}}}}`)
	assert.Equal(t, jsonObject{"cnrm.cloud.google.com/tf2crd": "true"}, definition.Get("metadata", "labels").Plain())
	assert.Equal(t, jsonObject{
		"description": jsonObject{"type": "string", "default": jsonObject{"description": "kept"}},
		"zone":        jsonObject{"description": "Immutable."},
		"external":    jsonObject{"description": "Names a resource of the kind `ComputeNetwork`."},
		"status":      jsonObject{"type": "object", "x-kubernetes-preserve-unknown-fields": true},
	}, root.Get("properties").Plain())
}

func TestTrimKeepsAStatusThatARuleReads(t *testing.T) {
	_, root := trimmed(t, schema.GroupVersionKind{Group: "example.com", Version: "v1"}, "{}",
		`{x-kubernetes-validations: [{rule: self.status.ready}], properties: {status: {properties: {ready: {type: boolean}}}}}`)
	assert.NotNil(t, root.Get("properties", "status", "properties", "ready"))
}

func TestAnAlertMayNameTheFluxOperatorsKinds(t *testing.T) {
	for group, want := range map[string][]any{
		"notification.toolkit.fluxcd.io": {"Bucket", "FluxInstance", "ResourceSet", "ResourceSetInputProvider"},
		"example.com":                    {"Bucket"},
	} {
		_, root := trimmed(t, schema.GroupVersionKind{Group: group, Version: "v1", Kind: "Alert"}, "{}",
			`{properties: {spec: {properties: {eventSources: {items: {properties: {kind: {enum: [Bucket]}}}}}}}}`)
		assert.Equal(t, want, root.Get("properties", "spec", "properties", "eventSources", "items", "properties", "kind", "enum").Plain())
	}
}
