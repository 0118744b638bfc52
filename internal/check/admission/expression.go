package admission

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
)

// program is a policy's expressions, compiled by the server's compiler. The
// server's evaluator is not used, because it has no way to leave an input unknown.
type program struct {
	spec                                        *admissionv1.ValidatingAdmissionPolicySpec
	compiler                                    *plugincel.CompositedCompiler
	conditions, validations, messages, auditing []plugincel.CompilationResult
}

func compile(spec *admissionv1.ValidatingAdmissionPolicySpec) *program {
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	must(err)
	declared := plugincel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil, HasAuthorizer: true}
	for _, variable := range spec.Variables {
		compiler.CompileAndStoreVariable(&validating.Variable{Name: variable.Name, Expression: variable.Expression}, declared, environment.StoredExpressions)
	}
	add := func(list *[]plugincel.CompilationResult, expression plugincel.ExpressionAccessor) {
		*list = append(*list, compiler.CompileCELExpression(expression, declared, environment.StoredExpressions))
	}
	p := &program{spec: spec, compiler: compiler}
	for _, condition := range spec.MatchConditions {
		add(&p.conditions, (*matchconditions.MatchCondition)(&condition))
	}
	for _, validation := range spec.Validations {
		add(&p.validations, &validating.ValidationCondition{Expression: validation.Expression})
		add(&p.messages, &validating.MessageExpressionCondition{MessageExpression: cmp.Or(validation.MessageExpression, `""`)})
	}
	for _, annotation := range spec.AuditAnnotations {
		add(&p.auditing, &validating.AuditAnnotationCondition{ValueExpression: annotation.ValueExpression})
	}
	return p
}

// unknown stands for an input that knvet cannot know. CEL carries it through an
// expression unless the result is the same whatever its value.
func unknown(what string) ref.Val { return types.NewUnknown(0, types.NewAttributeTrail(what)) }

// failure is an expression that does not let the object pass, or may not.
type failure struct {
	// message is empty if the policy gives none.
	expression, message string
	// broken is set if the expression ended in an error.
	broken bool
	// always is set if that refuses the object whatever the binding's actions.
	always bool
	// doubt names the unknown input on which the outcome rests.
	doubt string
}

// evaluation runs expressions on one set of inputs, within one cost budget.
type evaluation struct {
	inputs  map[string]any
	context plugincel.CompositionContext
	budget  int64
}

func (p *program) start(inputs map[string]any, budget int64) *evaluation {
	e := &evaluation{maps.Clone(inputs), p.compiler.CreateContext(context.Background()), budget}
	e.inputs[plugincel.VariableVarName] = e.context.Variables(e.inputs)
	return e
}

func (e *evaluation) eval(compiled plugincel.CompilationResult) ref.Val {
	if compiled.Error != nil {
		return types.WrapErr(compiled.Error)
	}
	if e.budget < 0 {
		return types.NewErr("the policy has used up its cost budget")
	}
	value, details, err := compiled.Program.ContextEval(e.context, e.inputs)
	e.budget -= e.context.GetAndResetCost()
	if cost := details.ActualCost(); cost != nil {
		e.budget -= int64(*cost)
	}
	if err != nil {
		return types.WrapErr(err)
	}
	return value
}

// run returns the failures, in the order of the expressions. With secret set,
// they hold nothing that was computed from the inputs.
func (p *program) run(inputs map[string]any, secret bool) []failure {
	// The server gives match conditions no Namespace.
	matching := p.start(inputs, celconfig.RuntimeCELCostBudgetMatchConditions)
	matching.inputs[plugincel.NamespaceVarName] = nil
	var doubt string
	var failures []failure
	for _, condition := range p.conditions {
		value := matching.eval(condition)
		if value == types.False {
			return nil
		}
		if f := describe(condition, value, secret); f.broken {
			failures = []failure{f}
		} else {
			doubt = cmp.Or(doubt, f.doubt)
		}
	}
	if len(failures) == 0 {
		failures = p.validate(inputs, secret)
	}
	kept := failures[:0]
	for _, f := range failures {
		if !f.broken || *p.spec.FailurePolicy == admissionv1.Fail {
			f.doubt = cmp.Or(f.doubt, doubt)
			kept = append(kept, f)
		}
	}
	return kept
}

func (p *program) validate(inputs map[string]any, secret bool) []failure {
	var failures []failure
	validation := p.start(inputs, celconfig.RuntimeCELCostBudget)
	for i, compiled := range p.validations {
		value := validation.eval(compiled)
		if value == types.True {
			continue
		}
		f := describe(compiled, value, secret)
		if !f.broken {
			computed := ""
			if !secret {
				computed = usableMessage(validation.eval(p.messages[i]))
			}
			f.message = cmp.Or(computed, strings.TrimSpace(p.spec.Validations[i].Message))
		}
		failures = append(failures, f)
	}
	audit := p.start(inputs, celconfig.RuntimeCELCostBudget)
	for _, compiled := range p.auditing {
		if f := describe(compiled, audit.eval(compiled), secret); f.broken {
			f.always = true
			failures = append(failures, f)
		}
	}
	return failures
}

func describe(compiled plugincel.CompilationResult, value ref.Val, secret bool) failure {
	f := failure{expression: compiled.ExpressionAccessor.GetExpression()}
	switch value := value.(type) {
	case *types.Unknown:
		trails, _ := value.GetAttributeTrails(0)
		f.doubt = trails[0].Variable()
	case *types.Err:
		f.broken, f.message = true, fmt.Sprintf("the expression `%s` ends in an error", oneLine(f.expression))
		if !secret {
			f.message += ": " + value.Error()
		}
	}
	return f
}

// usableMessage drops what the server would: all but a short line of text.
func usableMessage(value ref.Val) string {
	text, _ := value.(types.String)
	message := strings.TrimSpace(string(text))
	if len(message) > celconfig.MaxEvaluatedMessageExpressionSizeBytes || strings.Contains(message, "\n") {
		return ""
	}
	return message
}

func oneLine(expression string) string { return strings.Join(strings.Fields(expression), " ") }
