package custom

import (
	"context"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/knvet/knvet/internal/check/apiserver/registry"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
)

const (
	// firstWithRules is the first release that runs CEL rules.
	firstWithRules release.Minor = 25
	// From firstWithLooseFormats, server-side apply leaves the type of a string with a format to validation.
	firstWithLooseFormats release.Minor = 26
	// From firstWithScalarFormats, it still wants a scalar there.
	firstWithScalarFormats release.Minor = 29
)

const rulesGate = "CustomResourceValidationExpressions"

// Kind is one version of a custom kind, compiled for one release.
type Kind struct {
	*definedVersion
	gvk       schema.GroupVersionKind
	structure *structural.Structural
	// types tells server-side apply how to merge.
	types func() managedfields.TypeConverter
	// namespaced and clusterScoped are the server's strategy, less the CEL rules.
	namespaced, clusterScoped registry.Strategy
	// rules is nil if there are none. They run apart, since the strategy skips them all after most errors.
	rules           *cel.Validator
	readsQuantities bool
	// unbranched is validator without anyOf, oneOf and not, which tells their errors from the rest.
	validator  validation.SchemaValidator
	unbranched func() validation.SchemaValidator
	// refused reports whether the server would refuse the schema. It is slow, so only a fault asks.
	refused func() bool
}

// compileKind returns nil if the schema is not structural.
func compileKind(features release.Features, gvk schema.GroupVersionKind, defined *definedVersion) *Kind {
	structure, err := structural.NewStructural(defined.schema)
	if err != nil || len(structural.ValidateStructural(nil, structure)) > 0 {
		return nil
	}
	// Pruning changes the defaults, which the schema shares.
	if structure = structure.DeepCopy(); defaulting.PruneDefaults(structure) != nil {
		return nil
	}
	// A server knows the formats of the release before it.
	formats := validation.StripUnsupportedFormatsPostProcessorForVersion(version.MajorMinor(1, uint(features.Release-1)))
	validator := schemaValidator(defined.schema, formats)
	if validator == nil {
		return nil
	}
	k := &Kind{
		definedVersion: defined,
		gvk:            gvk,
		structure:      structure,
		types:          sync.OnceValue(func() managedfields.TypeConverter { return typeConverter(gvk, structure) }),
		validator:      validator,
		refused:        sync.OnceValue(func() bool { return isRefused(defined.schema) }),
		unbranched: sync.OnceValue(func() validation.SchemaValidator {
			return schemaValidator(defined.schema, func(s *spec.Schema) error {
				s.AnyOf, s.OneOf, s.Not = nil, nil, nil
				return formats(s)
			})
		}),
	}
	if gates := features.Gates; features.Release >= firstWithRules && !gates.TurnsOff(rulesGate) || gates.TurnsOn(rulesGate) {
		k.rules = cel.NewValidator(structure, true, celconfig.PerCallLimit)
	}
	(&structural.Visitor{Structural: func(s *structural.Structural) bool {
		for _, rule := range s.XValidations {
			k.readsQuantities = k.readsQuantities || strings.Contains(strings.ToLower(rule.Rule+rule.MessageExpression), "quantity(")
		}
		return false
	}}).Visit(structure)
	ruleless := withoutRules(structure)
	k.namespaced = customresource.NewStrategy(nil, true, gvk, validator, nil, ruleless, defined.status, defined.scale, nil)
	k.clusterScoped = customresource.NewStrategy(nil, false, gvk, validator, nil, ruleless, defined.status, defined.scale, nil)
	return k
}

func withoutRules(structure *structural.Structural) *structural.Structural {
	ruleless := structure.DeepCopy()
	(&structural.Visitor{Structural: func(s *structural.Structural) bool {
		// The strategy takes value constraints from its validator, and needs them here only to find rules.
		s.XValidations, s.ValueValidation = nil, nil
		return true
	}}).Visit(ruleless)
	return ruleless
}

// isRefused reports whether the server refuses a schema, for more than its CEL rules.
func isRefused(props *apiextensions.JSONSchemaProps) bool {
	crd := &apiextensions.CustomResourceDefinition{Spec: apiextensions.CustomResourceDefinitionSpec{
		Validation:            &apiextensions.CustomResourceValidation{OpenAPIV3Schema: props},
		PreserveUnknownFields: new(false),
	}}
	return slices.ContainsFunc(crdvalidation.ValidateCustomResourceDefinition(context.Background(), crd), func(err *field.Error) bool {
		return strings.HasPrefix(err.Field, "spec.validation") && !strings.Contains(err.Field+err.Detail, "x-kubernetes-validations")
	})
}

// stepSchema returns the schema of a field or item, or nil if it has none.
func stepSchema(s *structural.Structural, step diag.Step) *structural.Structural {
	if step.InList {
		return s.Items
	}
	return childSchema(s, step.Key)
}

// childSchema returns the schema of a map's field, or nil if it has none.
func childSchema(s *structural.Structural, key string) *structural.Structural {
	if property, found := s.Properties[key]; found {
		return &property
	}
	switch {
	case s.AdditionalProperties == nil:
		return nil
	case s.AdditionalProperties.Structural == nil:
		return &structural.Structural{}
	}
	return s.AdditionalProperties.Structural
}
