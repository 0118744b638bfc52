package rego

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/budget"
)

const unknownResult = "Rego that takes more time or memory than knvet gives it"

// Input is what a program runs on.
type Input struct {
	Review     *Review
	Parameters Value
	Inventory  *Inventory
	// Sees, if set, picks the entries of Inventory that the program is shown, by their position.
	Sees func(position int) bool
}

// Violation is one that a rule gives, or the error that it ends in, which Gatekeeper counts as one.
type Violation struct {
	Message string
	// Field is a guess at the field of the object that it is about.
	Field diag.Path
}

// Result is what one violation rule makes of an input.
type Result struct {
	Violations []Violation
	// Unknown names something that the rule read and knvet cannot know. There are then no Violations.
	Unknown        string
	ReadsInventory bool
	// Searched holds where in the inventory the rule looked for objects, other than those that it found by name.
	Searched []Area
}

// Evaluate returns the result of each violation rule.
func (p *Program) Evaluate(in Input) []Result {
	results := make([]Result, len(p.queries))
	for i, query := range p.queries {
		narrowed := in
		narrowed.Inventory = p.visible(p.joins[i], in)
		results[i] = p.evaluate(query, narrowed)
	}
	return results
}

func (p *Program) evaluate(body ast.Body, in Input) Result {
	var violations []Violation
	seen := map[string]bool{}
	trace, err := p.run(body, in, func(query *topdown.Query, trace *tracer) error {
		return query.Iter(context.Background(), func(bindings topdown.QueryResult) error {
			violation, isObject := bindings[result].Value.(ast.Object)
			if !isObject || violation.Get(messageKey) == nil {
				return nil
			}
			message := violation.Get(messageKey)
			text, isText := message.Value.(ast.String)
			if !isText {
				text = ast.String("its msg is no string: " + message.String())
			}
			if !seen[string(text)] {
				seen[string(text)], violations = true, append(violations, Violation{string(text), trace.noteMessage(message)})
			}
			return nil
		})
	})
	if errors.Is(err, budget.ErrExceeded) {
		return Result{Unknown: unknownResult}
	}
	if failed, is := errors.AsType[*topdown.Error](err); is {
		violations = []Violation{{"its Rego ends in an error: " + failed.Message, trace.field}}
	} else if err != nil {
		violations = []Violation{{"its Rego ends in an error: " + err.Error(), trace.field}}
	}
	outcome := Result{Violations: violations, ReadsInventory: trace.readsInventory, Searched: slices.Collect(maps.Keys(trace.searched))}
	if trace.unknown != "" && (len(violations) > 0 || trace.beyondInput || p.mayViolate(body, in, trace.unknownPaths)) {
		outcome.Violations, outcome.Unknown = nil, trace.unknown
	}
	return outcome
}

// mayViolate reports whether a rule could hold for some values at the paths. It leaves that to partial evaluation.
func (p *Program) mayViolate(body ast.Body, in Input, paths []diag.Path) bool {
	var unknowns []*ast.Term
	for _, path := range paths {
		ref := ast.InputRootRef.Append(ast.StringTerm("review"))
		for _, step := range path {
			if step.InList {
				ref = ref.Append(ast.IntNumberTerm(step.Index))
			} else {
				ref = ref.Append(ast.StringTerm(step.Key))
			}
		}
		unknowns = append(unknowns, ast.NewTerm(ref))
	}
	var remaining []ast.Body
	_, err := p.run(body, in, func(query *topdown.Query, _ *tracer) (err error) {
		remaining, _, err = query.WithUnknowns(unknowns).PartialRun(context.Background())
		return err
	})
	return err != nil || len(remaining) > 0
}

// run evaluates a query within the limits.
func (p *Program) run(body ast.Body, in Input, evaluate func(*topdown.Query, *tracer) error) (trace *tracer, err error) {
	if p.stopped.Load() {
		return nil, budget.ErrExceeded
	}
	trace = &tracer{
		review: in.Review, inventory: in.Inventory, cancel: topdown.NewCancel(),
		sizes: map[ast.Value]float64{}, searched: map[Area]bool{}, fields: map[string]diag.Path{},
	}
	timer := time.AfterFunc(budget.MaxTime, trace.cancel.Cancel)
	defer func() {
		timer.Stop()
		cause := recover()
		if failure, _ := cause.(error); cause != nil && !errors.Is(failure, budget.ErrExceeded) {
			panic(cause)
		}
		if trace.cancel.Cancelled() {
			p.stopped.Store(true)
			err = budget.ErrExceeded
		}
	}()
	input := ast.ObjectTerm(ast.Item(ast.StringTerm("review"), in.Review.term), ast.Item(ast.StringTerm("parameters"), in.Parameters.term))
	// An index would skip rules by values that the tracer never sees read.
	return trace, evaluate(topdown.NewQuery(body).WithCompiler(p.compiler).WithBuiltins(stubs()).WithIndexing(false).
		WithStore(store{inventory: in.Inventory}).WithInput(input).WithCancel(trace.cancel).WithQueryTracer(trace), trace)
}
