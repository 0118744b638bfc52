package rego

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/budget"
)

// tracer follows one evaluation. It bounds it, and notes what the policy reads: which
// unknown values, which parts of the inventory, and the field that each message is about.
type tracer struct {
	review    *Review
	inventory *Inventory
	cancel    topdown.Cancel
	budget    budget.Budget
	sizes     map[ast.Value]float64

	// unknown is the first unknown thing that was read. unknownPaths lead from input.review to all,
	// unless beyondInput is set.
	unknown      string
	unknownPaths []diag.Path
	beyondInput  bool

	readsInventory bool
	searched       map[Area]bool

	// field is the last that was read of the object, and fields holds it as it was when each message was made.
	field  diag.Path
	fields map[string]diag.Path
}

func (*tracer) Enabled() bool               { return true }
func (*tracer) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (t *tracer) TraceEvent(event topdown.Event) {
	if t.budget.Spend(budget.Step) != nil {
		t.cancel.Cancel()
	}
	switch node := event.Node.(type) {
	case *ast.Expr:
		if event.Op == topdown.EvalOp {
			t.traceExpression(&event, node)
		}
	case *ast.Rule:
		if event.Op == topdown.ExitOp && node.Head.Key != nil {
			if key, isObject := node.Head.Key.Value.(ast.Object); isObject && key.Get(messageKey) != nil {
				t.noteMessage(event.Plug(key.Get(messageKey)))
			}
		}
	}
}

var messageKey = ast.StringTerm("msg")

// noteMessage returns the field that a message is about: the one read last before it first came up.
func (t *tracer) noteMessage(message *ast.Term) diag.Path {
	text, _ := message.Value.(ast.String)
	if _, noted := t.fields[string(text)]; !noted {
		t.fields[string(text)] = t.field
	}
	return t.fields[string(text)]
}

func (t *tracer) traceExpression(event *topdown.Event, expression *ast.Expr) {
	operands := expression.Operands()
	if term, isTerm := expression.Terms.(*ast.Term); isTerm {
		operands = []*ast.Term{term}
	}
	for _, operand := range operands {
		switch value := operand.Value.(type) {
		case ast.Ref:
			t.traceReference(event, value)
		case ast.Var:
			t.traceReference(event, ast.Ref{operand})
		}
	}
	if expression.IsCall() && t.pay(event, expression) != nil {
		t.cancel.Cancel()
		// The call would still be made.
		panic(budget.ErrExceeded)
	}
}

// traceReference follows a reference as far as its keys are bound.
func (t *tracer) traceReference(event *topdown.Event, ref ast.Ref) {
	var value ast.Value
	switch {
	case isBelow(ref, "inventory"):
		t.readInventory(event, ref)
		value = t.inventory.root()
	case ref[0].Equal(ast.InputRootDocument) && event.Input() != nil:
		value = event.Input().Value
	default:
		value = event.Plug(ref[0]).Value
	}
	path, inReview := t.review.pathOf(value)
	for i := 1; i < len(ref) && value != nil; i++ {
		if _, isUnknown := asUnknown(value); isUnknown {
			break
		}
		key := event.Plug(ref[i])
		if !ast.IsScalar(key.Value) {
			break
		}
		parent := value
		value, _ = parent.Find(ast.Ref{key})
		if _, inReview = t.review.pathOf(parent); inReview {
			path = below(t.review.paths[parent], key)
		}
	}
	if !inReview {
		path = nil
	}
	if what, isUnknown := asUnknown(value); isUnknown {
		t.readUnknown(what, path)
	} else if len(ref) > 1 && len(path) > 1 && path[0].Key == "object" {
		t.readField(path[1:])
	}
}

func below(path diag.Path, key *ast.Term) diag.Path {
	if number, isIndex := key.Value.(ast.Number); isIndex {
		index, _ := number.Int()
		return path.Index(index)
	}
	text, _ := key.Value.(ast.String)
	return path.Key(string(text))
}

// readField passes over the names that messages quote, unless they tell that the policy has gone on to another item of a list.
func (t *tracer) readField(path diag.Path) {
	parent := path[:len(path)-1]
	identifies := slices.Contains([]string{"name", "namespace", "kind", "apiVersion"}, path[len(parent)].Key)
	if !identifies || t.field == nil || len(parent) > 0 && parent[len(parent)-1].InList && !t.field.HasPrefix(parent) {
		t.field = path
	}
}

// readUnknown takes the value's path in input.review, if it is known to be there.
func (t *tracer) readUnknown(what string, path diag.Path) {
	t.unknown = cmp.Or(t.unknown, what)
	if path == nil {
		t.beyondInput = t.beyondInput || len(t.unknownPaths) == 0
	} else if !slices.ContainsFunc(t.unknownPaths, func(known diag.Path) bool { return slices.Equal(known, path) }) {
		t.unknownPaths = append(t.unknownPaths, path)
	}
}

func (t *tracer) readInventory(event *topdown.Event, ref ast.Ref) {
	t.readsInventory = true
	keys, found := make([]ast.Value, len(ref)-2), t.inventory.root()
	for i, key := range ref[2:] {
		keys[i] = event.Plug(key).Value
	}
	area, exact := areaOf(keys)
	if exact {
		depth := 4
		if area.Namespace != "" {
			depth++
		}
		object := ast.Ref{ref[1]}
		for _, key := range keys[:depth] {
			object = append(object, ast.NewTerm(key))
		}
		if _, err := found.Find(object); err == nil {
			return
		}
	}
	t.searched[area] = true
}
