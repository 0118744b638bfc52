// Package expression runs a policy's CEL. It uses the server's compiler, but
// not its evaluator, which has no way to leave an input unknown.
package expression

import (
	"cmp"
	"errors"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"
)

// Source is the expressions of a policy, under the names that they have in its spec.
type Source struct {
	Variables        []admissionv1.Variable        `json:"variables"`
	MatchConditions  []admissionv1.MatchCondition  `json:"matchConditions"`
	Validations      []admissionv1.Validation      `json:"validations"`
	AuditAnnotations []admissionv1.AuditAnnotation `json:"auditAnnotations"`
	Mutations        []admissionv1.Mutation        `json:"mutations"`
	FailurePolicy    admissionv1.FailurePolicyType `json:"failurePolicy"`
}

// FailsClosed reports whether an error denies the request.
func (s *Source) FailsClosed() bool { return s.FailurePolicy != admissionv1.Ignore }

// Program is a Source, compiled. It is safe for concurrent use.
type Program struct {
	*Source
	compiler                                               *plugincel.CompositedCompiler
	conditions, validations, messages, auditing, mutations []plugincel.CompilationResult
}

// Compile never fails: an expression that does not compile ends in an error when it runs.
func Compile(source *Source) *Program {
	compiler, err := plugincel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	utilruntime.Must(err)
	p := &Program{Source: source, compiler: compiler}
	declared := plugincel.OptionalVariableDeclarations{HasParams: true, HasAuthorizer: true}
	for _, variable := range source.Variables {
		named := &validating.Variable{Name: variable.Name, Expression: variable.Expression}
		compiler.CompileAndStoreVariable(named, declared, environment.StoredExpressions)
	}
	add := func(list *[]plugincel.CompilationResult, expression plugincel.ExpressionAccessor) {
		*list = append(*list, compiler.CompileCELExpression(expression, declared, environment.StoredExpressions))
	}
	for _, condition := range source.MatchConditions {
		add(&p.conditions, (*matchconditions.MatchCondition)(&condition))
	}
	for _, validation := range source.Validations {
		add(&p.validations, &validating.ValidationCondition{Expression: validation.Expression})
		add(&p.messages, &validating.MessageExpressionCondition{MessageExpression: cmp.Or(validation.MessageExpression, `""`)})
	}
	for _, annotation := range source.AuditAnnotations {
		add(&p.auditing, &validating.AuditAnnotationCondition{ValueExpression: annotation.ValueExpression})
	}
	declared.HasPatchTypes = true
	for _, mutation := range source.Mutations {
		switch {
		case mutation.JSONPatch != nil:
			add(&p.mutations, &patch.JSONPatchCondition{Expression: mutation.JSONPatch.Expression})
		case mutation.ApplyConfiguration != nil:
			add(&p.mutations, &patch.ApplyConfigurationCondition{Expression: mutation.ApplyConfiguration.Expression})
		}
	}
	return p
}

// InvalidValidation returns the index of the first validation that does not compile, and why.
func (p *Program) InvalidValidation() (int, error) {
	for i, compiled := range p.validations {
		if compiled.Error != nil {
			first, _, _ := strings.Cut(compiled.Error.Detail, "\n")
			return i, errors.New(first)
		}
	}
	return 0, nil
}

// OneLine folds text that is written over several lines.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
