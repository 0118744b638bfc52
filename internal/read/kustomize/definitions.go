package kustomize

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"
)

// definitions is a file of the field crds: OpenAPI schemas by the names of their Go types.
type definitions map[string]struct{ Schema spec.Schema }

// specsOfDefinitions finds the fields that the schemas' extensions mark for transformers.
func specsOfDefinitions(data []byte) (*fieldSpecs, error) {
	var all definitions
	if err := yaml.Unmarshal(data, &all); err != nil {
		return nil, err
	}
	specs := &fieldSpecs{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		has := func(field string) bool { _, found := all[name].Schema.Properties[field]; return found }
		if has("apiVersion") && has("kind") && has("metadata") {
			kind := resid.Gvk{Kind: name[strings.LastIndex(name, ".")+1:]}
			if err := all.collect(specs, types.FieldSpec{Gvk: kind}, []string{name}); err != nil {
				return nil, err
			}
		}
	}
	return specs, nil
}

// collect looks at the fields of the last of a chain of types, which is found at parent.
func (d definitions) collect(specs *fieldSpecs, parent types.FieldSpec, chain []string) error {
	properties := d[chain[len(chain)-1]].Schema.Properties
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property, field := properties[name], types.FieldSpec{Gvk: parent.Gvk, Path: path.Join(parent.Path, name)}
		for extension, list := range map[string]*types.FsSlice{
			"x-kubernetes-annotation": &specs.CommonAnnotations, "x-kubernetes-label-selector": &specs.CommonLabels, "x-kubernetes-identity": &specs.NamePrefix,
		} {
			if _, marked := property.Extensions.GetString(extension); marked {
				*list = append(*list, field)
			}
		}
		version, hasVersion := property.Extensions.GetString("x-kubernetes-object-ref-api-version")
		if kind, hasKind := property.Extensions.GetString("x-kubernetes-object-ref-kind"); hasKind && hasVersion {
			key, _ := property.Extensions.GetString("x-kubernetes-object-ref-name-key")
			specs.NameReference = append(specs.NameReference, nameReference{
				Gvk:       resid.Gvk{Version: version, Kind: kind},
				Referrers: types.FsSlice{{Gvk: field.Gvk, Path: path.Join(field.Path, cmp.Or(key, "name"))}},
			})
		}
		if next := property.Ref.String(); slices.Contains(chain, next) {
			return &Failure{Cause: RecursiveSchema, Subject: next}
		} else if next != "" {
			if err := d.collect(specs, field, append(slices.Clip(chain), next)); err != nil {
				return err
			}
		}
	}
	return nil
}
