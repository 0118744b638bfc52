package flux

import (
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

// expressionEnv has the options and the libraries that Flux gives CEL, and the variables of a readyExpr.
var expressionEnv = sync.OnceValues(func() (*cel.Env, error) {
	object := cel.ObjectType("google.protobuf.Struct")
	return cel.NewEnv(
		cel.HomogeneousAggregateLiterals(), cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(),
		ext.Strings(), ext.Sets(), ext.Encoders(), cel.Variable("self", object), cel.Variable("dep", object),
	)
})

// maxChecked is the longest expression whose types are checked, since that can take far longer than parsing.
const maxChecked = 2000

// ExpressionFaults returns those of the CEL in a Kustomization or a HelmRelease.
// Flux parses the expressions of health checks, and compiles each readyExpr.
func ExpressionFaults(o *manifest.Object) (faults []diag.Finding) {
	spec := specOf[struct {
		HealthCheckExprs []struct{ Current, InProgress, Failed manifest.Field }
		DependsOn        []struct{ ReadyExpr manifest.Field }
	}](o)
	check := func(field manifest.Field, compiles bool) {
		if field.Str() == "" || manifest.HasVariable(field.Node) {
			return
		}
		if problem := problemOf(field.Str(), compiles && len(field.Str()) <= maxChecked); problem != "" {
			faults = append(faults, diag.Finding{
				Path: field.Path, Message: "the expression " + field.Key + " " + problem, Help: "correct its CEL",
			})
		}
	}
	for _, health := range spec.HealthCheckExprs {
		check(health.Current, false)
		check(health.InProgress, false)
		check(health.Failed, false)
	}
	for _, dependency := range spec.DependsOn {
		check(dependency.ReadyExpr, true)
	}
	return faults
}

func problemOf(expression string, compiles bool) string {
	env, err := expressionEnv()
	if err != nil {
		panic(err) // Its options are constant.
	}
	describe := func(verb string, issues *cel.Issues) string {
		first := issues.Errors()[0]
		return fmt.Sprintf("does not %s at %d:%d: %s", verb, first.Location.Line(), first.Location.Column()+1, first.Message)
	}
	ast, issues := env.Parse(expression)
	if issues.Err() != nil {
		return describe("parse", issues)
	}
	if !compiles {
		return ""
	}
	if ast, issues = env.Check(ast); issues.Err() != nil {
		return describe("compile", issues)
	}
	if ast.OutputType().Kind() != types.BoolKind {
		return "has the type " + ast.OutputType().String() + ", and Flux wants bool: compare it with something"
	}
	return ""
}
