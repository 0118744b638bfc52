package apiserver

import (
	"context"

	"k8s.io/apimachinery/pkg/api/operation"
	"k8s.io/apimachinery/pkg/api/validate"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	endpoints "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/features"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/util/feature"
)

// linear gives a strategy the same declarative validation on creation, without the server's
// copy of the object or its log of mismatches with hand-written validation, which takes quadratic time.
func linear(s strategy) strategy {
	if declarative, is := s.(rest.DeclarativeValidationStrategy); is {
		return linearStrategy{s, declarative}
	}
	return s
}

type linearStrategy struct {
	strategy
	rest.DeclarativeValidationStrategy
}

// mostCompared bounds the search for errors that both validations give. Past it, they are told apart by place alone.
const mostCompared = 100

func (s linearStrategy) ValidateDeclaratively(ctx context.Context, object, old runtime.Object, errs field.ErrorList,
	op operation.Type, config rest.DeclarativeValidationConfig,
) field.ErrorList {
	if op != operation.Create {
		return append(errs, s.DeclarativeValidationStrategy.ValidateDeclaratively(ctx, object, old, nil, op, config)...)
	}
	info, _ := endpoints.RequestInfoFrom(ctx)
	scheme := schemeOf(info.APIGroup)
	external, err := scheme.UnsafeConvertToVersion(object, schema.GroupVersion{Group: info.APIGroup, Version: info.APIVersion})
	if err != nil {
		return append(errs, field.InternalError(nil, err))
	}
	beta := feature.DefaultFeatureGate.Enabled(features.DeclarativeValidationBeta)
	enforced := validate.FilterEnforcedDeclarativeErrors(ctx, scheme.Validate(ctx, config.Options, external), beta)
	if len(enforced) > 0 && len(enforced) <= mostCompared {
		covered := errs.ExtractCoveredByDeclarative().MarkFromImperative()
		errs = append(errs.RemoveCoveredByDeclarative(), validate.FilterCoveredHandwrittenErrors(ctx, covered, enforced, beta, config.NormalizationRules...)...)
	}
	return append(errs, enforced...)
}
