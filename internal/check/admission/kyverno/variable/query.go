package variable

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kyverno/go-jmespath"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/support/budget"
	"github.com/knvet/knvet/internal/support/memo"
)

// maxQuery is the length of the longest query that is parsed.
const maxQuery = 16 << 10

// Queries holds the parsed queries of a run. The zero value is ready, and safe for concurrent use.
type Queries struct{ byText memo.Results[string, *query] }

// query is JMESPath in which every step reports to a meter, since the library has no hook for that.
type query struct {
	root jmespath.ASTNode
	// names holds each field that the query names, and so each variable.
	names map[string]bool
}

// The functions that a query is made to call. No query can spell their names.
const (
	stepFunction    = "<step>"
	readFunction    = "<read>"
	callFunction    = "<call>"
	flattenFunction = "<flatten>"
)

// Check returns the syntax error of a query, if any.
func (qs *Queries) Check(text string) error {
	_, err := qs.parse(text)
	return err
}

func (qs *Queries) parse(text string) (*query, error) {
	if len(text) > maxQuery {
		return &query{root: jmespath.ASTNode{NodeType: jmespath.ASTLiteral, Value: plugin.Unknown(TooCostly)}}, nil
	}
	return qs.byText.Get(text, func() (*query, error) {
		root, err := jmespath.NewParser().Parse(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("`%s` is not JMESPath: %w", text, err)
		}
		q := &query{names: map[string]bool{}}
		q.root = q.instrument(root)
		return q, nil
	})
}

func (q *query) instrument(node jmespath.ASTNode) jmespath.ASTNode {
	for i, child := range node.Children {
		node.Children[i] = q.instrument(child)
	}
	switch node.NodeType {
	case jmespath.ASTKeyValPair, jmespath.ASTExpRef:
		return node
	case jmespath.ASTField:
		q.names[node.Value.(string)] = true
	case jmespath.ASTComparator:
		node.Children = []jmespath.ASTNode{then(node.Children[0], readFunction), then(node.Children[1], readFunction)}
	case jmespath.ASTFlatten:
		// The result is paid for before it is made.
		node.Children[0] = then(node.Children[0], flattenFunction)
	case jmespath.ASTFunctionExpression:
		name := jmespath.ASTNode{NodeType: jmespath.ASTLiteral, Value: node.Value}
		node.Value = callFunction
		node.Children = slices.Insert(node.Children, 0, name)
	}
	return then(node, stepFunction)
}

// then passes a node's value through a function. Unlike an argument, it keeps the error for a missing key.
func then(node jmespath.ASTNode, function string) jmespath.ASTNode {
	call := jmespath.ASTNode{
		NodeType: jmespath.ASTFunctionExpression,
		Value:    function,
		Children: []jmespath.ASTNode{{NodeType: jmespath.ASTCurrentNode}},
	}
	return jmespath.ASTNode{NodeType: jmespath.ASTSubexpression, Children: []jmespath.ASTNode{node, call}}
}

// IsMissingKey reports whether a query failed because a map lacks a key.
func IsMissingKey(err error) bool {
	_, isMissing := errors.AsType[jmespath.NotFoundError](err)
	return isMissing
}

// interpreter runs one query at a time. Its table of functions is worth reusing.
type interpreter struct {
	meter
	functions *jmespath.FunctionCaller
}

var (
	interpreters = sync.Pool{New: func() any { return newInterpreter() }}
	errStopped   = errors.New("the result is unknown")
)

func newInterpreter() *interpreter {
	in := &interpreter{functions: jmespath.NewFunctionCaller()}
	for _, f := range functions {
		in.functions.Register(f)
	}
	in.observe(stepFunction, func(value any) {
		in.note(plugin.UnknownIn(value))
		in.spend(stepCost + length(value))
	})
	in.observe(readFunction, func(value any) { in.measure(value) })
	in.observe(flattenFunction, func(value any) {
		items, _ := value.([]any)
		for _, item := range items {
			in.note(plugin.UnknownIn(item))
			in.spend(itemCost * (1 + length(item)))
		}
	})
	in.functions.Register(jmespath.FunctionEntry{Name: callFunction, Handler: in.call})
	return in
}

// observe adds a function that shows its argument to the meter, and returns it.
func (in *interpreter) observe(name string, look func(any)) {
	in.functions.Register(jmespath.FunctionEntry{Name: name, Handler: func(args []any) (any, error) {
		look(args[0])
		if in.unknown != "" {
			return nil, errStopped
		}
		return args[0], nil
	}})
}

// call pays for a function, whose name is the first argument, and then calls it.
func (in *interpreter) call(nameAndArgs []any) (any, error) {
	name, args := nameAndArgs[0].(string), nameAndArgs[1:]
	in.note(unknownResults[name])
	if len(args) == 3 && name == "time_since" && args[2] == "" {
		in.note(unknownTime)
	}
	measured := make(budget.Arguments, len(args))
	for i, arg := range args {
		measured[i] = budget.Argument{Items: length(arg), Size: itemCost * length(arg)}
		if !readsOnlyTop[name] {
			measured[i].Size = in.measure(arg)
		}
		if list, isList := arg.([]any); isList {
			args[i] = slices.Clone(list) // sort_by works in place.
		}
	}
	if in.budget.Call(costs, name, measured) != nil {
		in.note(TooCostly)
	}
	if in.unknown != "" {
		return nil, errStopped
	}
	return in.functions.CallFunction(name, args, jmespath.NewInterpreter())
}

// run returns an unknown value if the query has read one. Otherwise only a part of the result may be unknown.
func run(q *query, data any, b *budget.Budget) (result any, err error) {
	in := interpreters.Get().(*interpreter)
	in.meter = meter{budget: b}
	defer func() {
		// The library panics on some arguments of the wrong type.
		if recover() != nil {
			in.note("a query that knvet cannot evaluate")
		}
		if in.unknown != "" {
			result, err = plugin.Unknown(in.unknown), nil
		}
		interpreters.Put(in)
	}()
	return jmespath.NewInterpreter().Execute(q.root, data, jmespath.WithFunctionCaller(in.functions))
}
