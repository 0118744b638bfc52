package rego

import (
	"math"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/knvet/knvet/internal/support/budget"
)

// maxBound is the size of the largest value that a rule may hand on.
const maxBound = budget.MaxWork / 8

// lookups are the built-ins that read no more than the top of their arguments, which may be the whole inventory.
var lookups = map[string]bool{
	"count": true, "object.get": true, "type_name": true, "is_array": true, "is_boolean": true, "is_null": true,
	"is_number": true, "is_object": true, "is_set": true, "is_string": true,
}

// costs holds the built-ins that may do more than read their arguments.
var costs = budget.Costs{}.
	Set(budget.Unbounded, "strings.render_template", "graph.reachable_paths", "regex.globs_match", "rego.parse_module",
		"graphql.parse", "graphql.parse_and_verify", "graphql.parse_query", "graphql.parse_schema", "graphql.is_valid",
		"graphql.schema_is_valid", "io.jwt.encode_sign", "io.jwt.encode_sign_raw").
	Set(countsBetween, "numbers.range", "numbers.range_step").
	Set(shifts, "bits.lsh").
	Set(budget.Copies(1, 0), "concat", "strings.replace_n").
	Set(budget.Copies(0, 2), "replace").
	Set(replacesMatches, "regex.replace").
	Set(formats, "sprintf").
	Set(budget.Copies(0, 1), "net.cidr_contains_matches").
	Set(indents, "json.marshal_with_options").
	Set(copiesWithin, "json.patch").
	Set(expands, "net.cidr_expand").
	Set(budget.Compares(0, 1), "regex.match", "re_match", "regex.template_match", "trim", "trim_left", "trim_right",
		"indexof", "indexof_n", "object.subset", "mul", "div", "rem", "strings.any_prefix_match").
	Set(budget.Compares(0, 2), "glob.match").
	Set(budget.Compares(1, 1), "regex.split", "regex.find_n", "regex.find_all_string_submatch_n").
	Set(budget.Compares(0, 0), "product", "to_number", "format_int", "units.parse", "units.parse_bytes").
	Set(budget.Parses, "split", "walk", "json.unmarshal", "yaml.unmarshal", "yaml.is_valid", "yaml.marshal")

func countsBetween(args budget.Arguments) float64 {
	count := (args.At(1).Number - args.At(0).Number) / max(args.At(2).Number, 1)
	return budget.Counts(budget.Arguments{{Number: count}})
}

// shifts pays for writing the result in decimal.
func shifts(args budget.Arguments) float64 { return math.Pow(args.At(1).Number, 1.5) }

// replacesMatches allows for a search from each byte.
func replacesMatches(args budget.Arguments) float64 {
	return budget.Copies(0, 2)(args) + budget.Compares(0, 0)(args)
}

// formats allows for verbs that name one argument many times. Items counts the verbs.
func formats(args budget.Arguments) float64 { return args.At(0).Items * args.At(1).Size }

// indents writes the options' prefix and indent on each line.
func indents(args budget.Arguments) float64 { return args.At(0).Size * args.At(1).Size }

// copiesWithin allows for each operation to double the document. Number counts those that copy.
func copiesWithin(args budget.Arguments) float64 { return args.Size() * math.Exp2(args.At(1).Number) }

// expands takes Number for the count of addresses.
func expands(args budget.Arguments) float64 { return budget.Counts(args[:1]) }

// pay draws on the budget for a call that is about to be made.
func (t *tracer) pay(event *topdown.Event, call *ast.Expr) error {
	name := call.Operator().String()
	if lookups[name] {
		return nil
	}
	args := make(budget.Arguments, len(call.Operands()))
	for i, operand := range call.Operands() {
		args[i] = t.measure(name, event.Plug(operand).Value)
	}
	if ast.BuiltinMap[name] != nil && !call.IsEquality() {
		return t.budget.Call(costs, name, args)
	}
	// To bind a value, or to hand it to a function, copies nothing. But OPA walks it, and it may double at each step.
	if args.Size() > maxBound {
		return budget.ErrExceeded
	}
	return nil
}
