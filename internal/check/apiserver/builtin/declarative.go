package builtin

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/operation"
	"k8s.io/apimachinery/pkg/api/validate"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	endpoints "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/knvet/knvet/internal/check/apiserver/registry"
	"github.com/knvet/knvet/internal/kube/release"
)

// linear gives a strategy the same declarative validation on creation, without the server's
// copy of the object or its log of mismatches with hand-written validation, which takes quadratic time.
func linear(m release.Minor, s registry.Strategy) registry.Strategy {
	if declarative, is := s.(rest.DeclarativeValidationStrategy); is {
		return linearStrategy{s, declarative, m}
	}
	return s
}

type linearStrategy struct {
	registry.Strategy
	rest.DeclarativeValidationStrategy
	release release.Minor
}

// firstWithBetaRules is the first release that marks declarative rules as beta. 1.36 has their gate on, and the rules as alpha.
const firstWithBetaRules release.Minor = 37

// mostCompared bounds the search for errors that both validations give. Past it, they are told apart by place alone.
const mostCompared = 100

func (s linearStrategy) ValidateDeclaratively(ctx context.Context, object, old runtime.Object, errs field.ErrorList,
	op operation.Type, config rest.DeclarativeValidationConfig,
) field.ErrorList {
	beta := s.release >= firstWithBetaRules
	if op != operation.Create {
		declared := s.DeclarativeValidationStrategy.ValidateDeclaratively(ctx, object, old, nil, op, config)
		return append(errs, slices.DeleteFunc(declared, func(err *field.Error) bool { return !beta && err.IsBeta() })...)
	}
	info, _ := endpoints.RequestInfoFrom(ctx)
	scheme := registry.Scheme(info.APIGroup)
	external, err := scheme.UnsafeConvertToVersion(object, schema.GroupVersion{Group: info.APIGroup, Version: info.APIVersion})
	if err != nil {
		return append(errs, field.InternalError(nil, err))
	}
	enforced := validate.FilterEnforcedDeclarativeErrors(ctx, scheme.Validate(ctx, config.Options, external), beta)
	if len(enforced) > 0 && len(enforced) <= mostCompared {
		covered := errs.ExtractCoveredByDeclarative().MarkFromImperative()
		errs = append(errs.RemoveCoveredByDeclarative(), validate.FilterCoveredHandwrittenErrors(ctx, covered, enforced, beta, config.NormalizationRules...)...)
	}
	return append(errs, enforced...)
}
