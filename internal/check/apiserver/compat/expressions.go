package compat

import (
	"sync"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/util/validation/field"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/kubernetes/pkg/apis/admissionregistration"
	"k8s.io/kubernetes/pkg/apis/admissionregistration/validation"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/memo"
)

// pinCompiler has the server make its one compiler for admission expressions under the newest
// release. It keeps that for ever, so an older release's would refuse what a newer one allows.
var pinCompiler = sync.OnceFunc(func() {
	Emulate(release.Features{Release: release.Newest}, func() {
		validation.ValidateValidatingWebhookConfiguration(&admissionregistration.ValidatingWebhookConfiguration{
			Webhooks: []admissionregistration.ValidatingWebhook{{MatchConditions: []admissionregistration.MatchCondition{{Expression: "true"}}}},
		})
	})
})

func hasExpressions(request api.Request) bool {
	return request.GVK.Group == admissionregistration.GroupName && len(expressionsOf(request)) > 0
}

// expression is CEL text and its place. Its type is left to the pinned compiler.
type expression struct {
	text string
	path *field.Path
}

func (e expression) GetExpression() string  { return e.text }
func (expression) ReturnTypes() []*cel.Type { return []*cel.Type{cel.AnyType} }

// expressionsOf lists those that go to the pinned compiler. A policy with variables gets one of its own for most.
func expressionsOf(request api.Request) []expression {
	var expressions []expression
	collect := func(parent *tree.Node, path *field.Path, list, key string) {
		for i, item := range parent.Get(list).Items() {
			if text := item.Get(key).Str(); text != "" {
				expressions = append(expressions, expression{text, path.Child(list).Index(i).Child(key)})
			}
		}
	}
	for i, webhook := range request.Object.Get("webhooks").Items() {
		collect(&webhook, field.NewPath("webhooks").Index(i), "matchConditions", "expression")
	}
	spec, path := request.Object.Get("spec"), field.NewPath("spec")
	collect(spec, path, "matchConditions", "expression")
	if len(spec.Get("variables").Items()) == 0 {
		collect(spec, path, "validations", "expression")
		collect(spec, path, "validations", "messageExpression")
		collect(spec, path, "auditAnnotations", "valueExpression")
	}
	return expressions
}

var compilers memo.Map[release.Minor, plugincel.Compiler]

// olderLanguageErrors finds the expressions that need a later release's CEL.
func olderLanguageErrors(request api.Request) field.ErrorList {
	const firstWithExpressions release.Minor = 28
	if request.Release == release.Newest || request.Release < firstWithExpressions || !hasExpressions(request) {
		return nil
	}
	compiler := compilers.Get(request.Release, func() plugincel.Compiler {
		return plugincel.NewCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	})
	var errs field.ErrorList
	declared := plugincel.OptionalVariableDeclarations{HasParams: true, HasAuthorizer: true}
	for _, e := range expressionsOf(request) {
		if result := compiler.CompileCELExpression(e, declared, environment.NewExpressions); result.Error != nil {
			errs = append(errs, field.Invalid(e.path, e.text, result.Error.Detail))
		}
	}
	return errs
}
