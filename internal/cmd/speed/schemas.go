//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// writeSchemas gives kubeconform its best case: local schemas, for only the four commonest kinds.
func writeSchemas(dir string) error {
	for kind, name := range map[string]string{
		"deployment": "apps.v1.Deployment", "namespace": "core.v1.Namespace", "service": "core.v1.Service", "serviceaccount": "core.v1.ServiceAccount",
	} {
		data, err := json.Marshal(standalone(openapi.Schema().Definitions["io.k8s.api."+name]))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, kind+".json"), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// standalone returns a strict JSON schema with no references.
func standalone(from spec.Schema) *spec.Schema {
	if reference := from.Ref.String(); reference != "" {
		switch name := path.Base(reference); path.Ext(name) {
		case ".IntOrString", ".Quantity":
			return &spec.Schema{SchemaProps: spec.SchemaProps{Type: []string{"string", "number"}}}
		default:
			return standalone(openapi.Schema().Definitions[name])
		}
	}
	schema := &spec.Schema{SchemaProps: spec.SchemaProps{Type: from.Type, Required: from.Required}}
	for name, property := range from.Properties {
		schema.SetProperty(name, *standalone(property)).AdditionalProperties = &spec.SchemaOrBool{}
	}
	if values := from.AdditionalProperties; values != nil && values.Schema != nil {
		schema.AdditionalProperties = &spec.SchemaOrBool{Allows: true, Schema: standalone(*values.Schema)}
	}
	if from.Items != nil {
		schema.Items = &spec.SchemaOrArray{Schema: standalone(*from.Items.Schema)}
	}
	return schema
}
