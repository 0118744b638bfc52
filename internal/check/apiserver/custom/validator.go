package custom

import (
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
)

// schemaValidator returns nil if the schema does not convert.
func schemaValidator(props *apiextensions.JSONSchemaProps, adjust validation.PostProcessFunc) validation.SchemaValidator {
	var converted spec.Schema
	if validation.ConvertJSONSchemaPropsWithPostProcess(props, &converted, adjust) != nil {
		return nil
	}
	return linearValidator{validation.NewSchemaValidatorFromOpenAPI(&converted), &converted}
}

// linearValidator gathers a new object's errors in one list. The server's validator hands
// them up from level to level, and compares each with all before it, in quadratic time.
type linearValidator struct {
	validation.SchemaValidator
	schema *spec.Schema
}

func (v linearValidator) Validate(value any, _ ...validation.ValidationOption) *validate.Result {
	var all collector
	all.child(v.schema, nil, "", strfmt.Default).Validate(value)
	return &validate.Result{Errors: all.errs}
}

// collector takes the errors of fields and items. The alternatives of a choice do not pass through it.
type collector struct{ errs []error }

func (c *collector) child(schema *spec.Schema, root any, path string, formats strfmt.Registry) validate.ValueValidator {
	return collected{validate.NewSchemaValidator(schema, root, path, formats, c.intercept), c}
}

func (c *collector) intercept(options *validate.SchemaValidatorOptions) {
	options.NewValidatorForField = func(_ string, schema *spec.Schema, root any, path string, formats strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
		return c.child(schema, root, path, formats)
	}
	options.NewValidatorForIndex = func(_ int, schema *spec.Schema, root any, path string, formats strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
		return c.child(schema, root, path, formats)
	}
}

type collected struct {
	validate.ValueValidator
	into *collector
}

func (v collected) Validate(value any) *validate.Result {
	result := v.ValueValidator.Validate(value)
	v.into.errs, result.Errors = append(v.into.errs, result.Errors...), nil
	return result
}
