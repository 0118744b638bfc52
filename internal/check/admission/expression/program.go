// Package expression runs a policy's CEL. It uses the server's compiler, but
// not its evaluator, which has no way to leave an input unknown.
package expression

import (
	"cmp"
	"strings"

	"github.com/google/cel-go/cel"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating/patch"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/knvet/knvet/internal/diag"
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
	// Faults are the expressions that do not compile, in order.
	Faults []Fault

	compiler *plugincel.CompositedCompiler
	extended bool

	conditions, validations, messages, auditing, mutations []plugincel.CompilationResult
}

// Fault is an expression that does not compile.
type Fault struct {
	// Path leads to it from the Source.
	Path                diag.Path
	Expression, Message string
}

// Environment returns the server's own.
func Environment() *environment.EnvSet {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
}

// Compile never fails: an expression that does not compile ends in an error when it runs.
func Compile(source *Source) *Program { return compile(source, Environment(), false) }

// CompileExtended is Compile for a webhook that has added to the Environment. The types of its functions are not
// known exactly, so a condition or validation may have any type. Its variables may hold patches.
func CompileExtended(source *Source, env *environment.EnvSet) *Program {
	return compile(source, env, true)
}

func compile(source *Source, env *environment.EnvSet, extended bool) *Program {
	compiler, err := plugincel.NewCompositedCompiler(env)
	utilruntime.Must(err)
	p := &Program{Source: source, compiler: compiler, extended: extended}
	declared := plugincel.OptionalVariableDeclarations{HasParams: true, HasAuthorizer: true}
	declared.HasPatchTypes = extended && len(source.Mutations) > 0
	for i, variable := range source.Variables {
		named := &validating.Variable{Name: variable.Name, Expression: variable.Expression}
		compiled := compiler.CompileAndStoreVariable(named, declared, environment.StoredExpressions)
		p.noteFault(diag.At("variables").Index(i).Key("expression"), compiled)
	}
	add := func(list *[]plugincel.CompilationResult, path diag.Path, expression plugincel.ExpressionAccessor) {
		if extended && list != &p.mutations {
			expression = anyType{expression}
		}
		compiled := compiler.CompileCELExpression(expression, declared, environment.StoredExpressions)
		p.noteFault(path, compiled)
		*list = append(*list, compiled)
	}
	for i, condition := range source.MatchConditions {
		path := diag.At("matchConditions").Index(i).Key("expression")
		add(&p.conditions, path, (*matchconditions.MatchCondition)(&condition))
	}
	for i, validation := range source.Validations {
		path := diag.At("validations").Index(i)
		add(&p.validations, path.Key("expression"), &validating.ValidationCondition{Expression: validation.Expression})
		message := &validating.MessageExpressionCondition{MessageExpression: cmp.Or(validation.MessageExpression, `""`)}
		add(&p.messages, path.Key("messageExpression"), message)
	}
	for i, annotation := range source.AuditAnnotations {
		path := diag.At("auditAnnotations").Index(i).Key("valueExpression")
		add(&p.auditing, path, &validating.AuditAnnotationCondition{ValueExpression: annotation.ValueExpression})
	}
	declared.HasPatchTypes = true
	for i, mutation := range source.Mutations {
		switch path := diag.At("mutations").Index(i); {
		case mutation.JSONPatch != nil:
			expression := &patch.JSONPatchCondition{Expression: mutation.JSONPatch.Expression}
			add(&p.mutations, path.Key("jsonPatch", "expression"), expression)
		case mutation.ApplyConfiguration != nil:
			expression := &patch.ApplyConfigurationCondition{Expression: mutation.ApplyConfiguration.Expression}
			add(&p.mutations, path.Key("applyConfiguration", "expression"), expression)
		}
	}
	return p
}

type anyType struct{ plugincel.ExpressionAccessor }

func (anyType) ReturnTypes() []*cel.Type { return []*cel.Type{cel.AnyType} }

// InvalidValidation returns the first validation that does not compile.
func (p *Program) InvalidValidation() (Fault, bool) {
	for _, fault := range p.Faults {
		if fault.Path[0].Key == "validations" && fault.Path[2].Key == "expression" {
			return fault, true
		}
	}
	return Fault{}, false
}

func (p *Program) noteFault(path diag.Path, compiled plugincel.CompilationResult) {
	if compiled.Error != nil {
		first, _, _ := strings.Cut(compiled.Error.Detail, "\n")
		p.Faults = append(p.Faults, Fault{path, compiled.ExpressionAccessor.GetExpression(), first})
	}
}

// OneLine folds text that is written over several lines.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
