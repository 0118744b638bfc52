package expression

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/knvet/knvet/internal/check/admission/plugin"
)

const unknownAuthorizer = "what the caller may do (authorizer)"

// Input is what a program runs on.
type Input struct {
	*plugin.Review
	// Params is nil, Content or Unknown.
	Params any
	// Secret keeps all that is computed from the input out of the results.
	Secret bool
	// Extra holds the values of the variables that an extended environment declares.
	Extra map[string]any
}

// Failure is an expression that does not let the object pass, or may not.
type Failure struct {
	// Message is empty if the policy gives none.
	Expression, Message string
	// Errored is set if the expression ended in an error.
	Errored bool
	// Always is set if that denies the request whatever the binding's actions.
	Always bool
	// Unapplied is set if the expression gave a patch that does not apply to the object.
	Unapplied bool
	// Unknown names the input on which the outcome rests.
	Unknown string
}

// Reason says why the request is denied, as the server would.
func (f Failure) Reason() string {
	return cmp.Or(f.Message, "failed expression: "+OneLine(f.Expression))
}

// evaluation runs expressions on one input, within one cost budget.
type evaluation struct {
	Input
	variables map[string]any
	context   plugincel.CompositionContext
	budget    int64
}

func (p *Program) start(in Input, budget int64) *evaluation {
	e := &evaluation{Input: in, context: p.compiler.CreateContext(context.Background()), budget: budget}
	e.variables = map[string]any{
		plugincel.ObjectVarName:                    in.Object,
		plugincel.OldObjectVarName:                 orNull(in.OldObject),
		plugincel.RequestVarName:                   in.Request,
		plugincel.ParamsVarName:                    in.Params,
		plugincel.NamespaceVarName:                 orNull(in.Namespace),
		plugincel.AuthorizerVarName:                plugin.Unknown(unknownAuthorizer),
		plugincel.RequestResourceAuthorizerVarName: plugin.Unknown(unknownAuthorizer),
	}
	maps.Copy(e.variables, in.Extra)
	e.variables[plugincel.VariableVarName] = e.context.Variables(e.variables)
	return e
}

func orNull(content plugin.Content) any {
	if content == nil {
		return nil
	}
	return content
}

func (e *evaluation) eval(compiled plugincel.CompilationResult) ref.Val {
	if compiled.Error != nil {
		return types.WrapErr(compiled.Error)
	}
	if e.budget < 0 {
		return types.NewErr("the policy has used up its cost budget")
	}
	value, details, err := compiled.Program.ContextEval(e.context, e.variables)
	e.budget -= e.context.GetAndResetCost()
	if cost := details.ActualCost(); cost != nil {
		e.budget -= int64(*cost)
	}
	switch {
	case err == nil:
		return value
	case e.Object["kind"] == plugin.Pod.Kind && isAboutVolumes(err):
		return plugin.Unknown(plugin.UnknownToken)
	}
	return types.WrapErr(err)
}

func isAboutVolumes(err error) bool {
	_, key, _ := strings.Cut(err.Error(), "no such key: ")
	return key == "volumes" || key == "volumeMounts"
}

// failure describes the value of an expression that did not give true.
func (e *evaluation) failure(compiled plugincel.CompilationResult, value ref.Val) Failure {
	f := Failure{Expression: compiled.ExpressionAccessor.GetExpression()}
	switch value := value.(type) {
	case *types.Unknown:
		f.Unknown = plugin.UnknownOf(value)
	case *types.Err:
		f.Errored, f.Message = true, fmt.Sprintf("the expression `%s` ends in an error", OneLine(f.Expression))
		if !e.Secret {
			f.Message += ": " + value.Error()
		}
	}
	return f
}

// Matches runs the match conditions. If none is false, the failure tells of one that is unknown or ends in an error.
func (p *Program) Matches(in Input) (bool, Failure) {
	e := p.start(in, celconfig.RuntimeCELCostBudgetMatchConditions)
	if !p.extended {
		// The server gives match conditions no Namespace.
		e.variables[plugincel.NamespaceVarName] = nil
	}
	var result Failure
	for _, condition := range p.conditions {
		value := e.eval(condition)
		if value == types.False {
			return false, Failure{}
		}
		f := e.failure(condition, value)
		if f.Unknown = cmp.Or(result.Unknown, f.Unknown); f.Errored {
			result = f
		}
		result.Unknown = f.Unknown
	}
	return true, result
}

// Validate returns the failures, in the order of the expressions.
func (p *Program) Validate(in Input) []Failure {
	matches, condition := p.Matches(in)
	if !matches {
		return nil
	}
	failures := []Failure{condition}
	if !condition.Errored {
		failures = p.validate(in)
	}
	failures = slices.DeleteFunc(failures, func(f Failure) bool { return f.Errored && !p.FailsClosed() })
	for i := range failures {
		failures[i].Unknown = cmp.Or(failures[i].Unknown, condition.Unknown)
	}
	return failures
}

func (p *Program) validate(in Input) []Failure {
	var failures []Failure
	validation := p.start(in, celconfig.RuntimeCELCostBudget)
	for i, compiled := range p.validations {
		value := validation.eval(compiled)
		if value == types.True {
			continue
		}
		f := validation.failure(compiled, value)
		if !f.Errored {
			computed := ""
			if !in.Secret {
				computed = usableMessage(validation.eval(p.messages[i]))
			}
			f.Message = cmp.Or(computed, strings.TrimSpace(p.Validations[i].Message))
		}
		failures = append(failures, f)
	}
	audit := p.start(in, celconfig.RuntimeCELCostBudget)
	for _, compiled := range p.auditing {
		if f := audit.failure(compiled, audit.eval(compiled)); f.Errored {
			f.Always = true
			failures = append(failures, f)
		}
	}
	return failures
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
