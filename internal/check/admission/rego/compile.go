// Package rego runs the Rego of a Gatekeeper template with OPA. A policy can
// open no connection and read no file, and its time and memory are bounded.
package rego

import (
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
)

const entryRule = "violation"

// Source is a template's Rego.
type Source struct {
	Rego string   `json:"rego"`
	Libs []string `json:"libs"`
	// Version is v1, or anything else for v0.
	Version string `json:"version"`
}

// Error is why Gatekeeper would not take a Source.
type Error struct {
	// Lib is the index of the lib that has the fault, or -1 for the Rego itself.
	Lib int
	// Line counts from 1, and is 0 if the fault has no place.
	Line    int
	Message string
}

func errorAt(location *ast.Location, message string) *Error {
	if location == nil {
		return &Error{Lib: -1, Message: message}
	}
	// A module's file name is its index.
	lib, err := strconv.Atoi(location.File)
	if err != nil {
		lib = -1
	}
	return &Error{Lib: lib, Line: location.Row, Message: message}
}

func firstError(err error, lib int) *Error {
	var one *ast.Error
	if all, isList := errors.AsType[ast.Errors](err); isList && len(all) > 0 {
		one = all[0]
	} else if !errors.As(err, &one) {
		return &Error{Lib: lib, Message: err.Error()}
	}
	return errorAt(one.Location, one.Message)
}

// Parse reports what Gatekeeper finds before it compiles, at a fraction of the cost.
func Parse(source Source) *Error {
	_, err := parse(source)
	return err
}

// parse returns the entry module, and then the libs.
func parse(source Source) ([]*ast.Module, *Error) {
	options := ast.ParserOptions{RegoVersion: ast.RegoV0}
	if source.Version == "v1" {
		options.RegoVersion = ast.RegoV1
	}
	var modules []*ast.Module
	for i, text := range append([]string{source.Rego}, source.Libs...) {
		module, err := ast.ParseModuleWithOpts(strconv.Itoa(i-1), text, options)
		if err != nil {
			return nil, firstError(err, i-1)
		}
		if err := checkReferences(module, i > 0); err != nil {
			return nil, err
		}
		modules = append(modules, module)
	}
	return modules, nil
}

func isBelow(ref ast.Ref, key string) bool {
	return len(ref) > 1 && ref[0].Equal(ast.DefaultRootDocument) && ref[1].Equal(ast.StringTerm(key))
}

// checkReferences holds a module to the part of data that Gatekeeper lets it see.
func checkReferences(module *ast.Module, isLib bool) (fault *Error) {
	if path := module.Package.Path; isLib && (!isBelow(path, "lib") || len(path) == 2) {
		return errorAt(module.Package.Location, "the package of a lib must be below lib, as lib.names is")
	}
	for _, imported := range module.Imports {
		if ref, _ := imported.Path.Value.(ast.Ref); len(ref) == 0 || !isBelow(ref, "lib") && !ref[0].Equal(ast.FutureRootDocument) {
			return errorAt(imported.Location, "Gatekeeper allows no import of "+imported.Path.String()+", only of data.lib and future.keywords")
		}
	}
	for _, rule := range module.Rules {
		ast.WalkRefs(rule, func(ref ast.Ref) bool {
			if fault == nil && ref[0].Equal(ast.DefaultRootDocument) && !isBelow(ref, "lib") && !isBelow(ref, "inventory") {
				fault = errorAt(ref[0].Location, "Gatekeeper allows no reference to "+ref.String()+", only to data.lib and data.inventory")
			}
			return true
		})
	}
	return fault
}

// Program is a compiled Source. It is safe for concurrent use.
type Program struct {
	compiler *ast.Compiler
	// queries bind result to the violations of one rule each, so that what one rule cannot know leaves the others certain.
	queries []ast.Body
	// joins holds one for each query, or nil.
	joins []*join
	// stopped is set once an evaluation has passed a limit. No other is tried.
	stopped atomic.Bool
}

// result is no name that Rego text can use.
const result = ast.Var("$result$")

// Compile compiles a source as Gatekeeper does, but for the built-ins that reach outside.
func Compile(source Source) (*Program, *Error) {
	modules, err := parse(source)
	if err != nil {
		return nil, err
	}
	entry := ast.DefaultRootRef.Append(ast.StringTerm("template"))
	modules[0].Package.Path = entry
	byName := map[string]*ast.Module{}
	for i, module := range modules {
		byName[strconv.Itoa(i)] = withoutOutsideCalls(module)
	}
	p := &Program{compiler: ast.NewCompiler().WithCapabilities(capabilities())}
	if p.compiler.Compile(byName); p.compiler.Failed() {
		return nil, firstError(p.compiler.Errors, -1)
	}
	if !slices.ContainsFunc(modules[0].Rules, func(rule *ast.Rule) bool { return rule.Head.Ref()[0].Equal(ast.VarTerm(entryRule)) }) {
		return nil, &Error{Lib: -1, Message: "it has no rule called " + entryRule}
	}
	entry = entry.Append(ast.StringTerm(entryRule))
	rules := p.compiler.GetRules(entry)
	if slices.ContainsFunc(rules, func(rule *ast.Rule) bool { return rule.Head.Key == nil || len(rule.Head.Ref()) > 2 }) {
		p.queries = []ast.Body{ast.NewBody(ast.NewExpr(ast.NewTerm(entry.Append(ast.NewTerm(result)))))}
		p.joins = []*join{nil}
		return p, nil
	}
	slices.SortFunc(rules, func(a, b *ast.Rule) int { return a.Location.Compare(b.Location) })
	for _, rule := range rules {
		query := slices.Clone(rule.Body)
		query.Append(ast.Equality.Expr(ast.NewTerm(result), rule.Head.Key))
		p.queries = append(p.queries, query)
		p.joins = append(p.joins, findJoin(p.compiler, query))
	}
	return p, nil
}

// capabilities lack the built-ins that reach outside, so that a use which escaped replacement would not compile.
var capabilities = sync.OnceValue(func() *ast.Capabilities {
	allowed := ast.CapabilitiesForThisVersion()
	allowed.AllowNet = []string{}
	allowed.Builtins = slices.DeleteFunc(allowed.Builtins, func(builtin *ast.Builtin) bool { return outsideCalls[builtin.Name] != "" })
	for _, stub := range stubs() {
		allowed.Builtins = append(allowed.Builtins, stub.Decl)
	}
	return allowed
})
