package rego

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// join is a rule that searches the inventory for objects that have some value in common with the input, such as an
// Ingress's host. To try each object against each other would take the square of their number. So each entry's values
// are indexed once, and the rule is shown only the entries that share one with the input.
type join struct {
	// entryKeys binds result to each value of an entry, and inputKeys to each that the rule looks for.
	entryKeys, inputKeys ast.Body
}

// findJoin returns nil unless the compiled query reads the inventory in one place, and then demands an equality.
func findJoin(compiler *ast.Compiler, query ast.Body) *join {
	reads := func(root func(ast.Ref) bool) func(*ast.Expr) bool {
		return func(expression *ast.Expr) bool { return mayRead(compiler, expression, root) }
	}
	readsInventory, readsInput := reads(isInventory), reads(isInput)
	at := slices.IndexFunc(query, readsInventory)
	if at < 0 || !isScan(query[at]) || slices.ContainsFunc(query[at+1:], readsInventory) {
		return nil
	}
	// The compiler has put each expression after those that bind its variables.
	entry, input := newSide(query[at:at+1]), newSide(query[:at])
	bound := variables(query[:at+1])
	for _, expression := range query[at+1:] {
		needs := variables(expression).Intersect(bound)
		if !readsInput(expression) && entry.binds(needs) {
			entry.add(expression)
		} else if input.binds(needs) {
			input.add(expression)
		} else if ofEntry, ofInput := sidesOf(expression, entry, input, bound); ofEntry != nil {
			return &join{entry.yielding(ofEntry), input.yielding(ofInput)}
		}
		bound.Update(variables(expression))
	}
	return nil
}

// side holds the expressions of a query that depend on the entry alone, or on the input alone.
type side struct {
	body  ast.Body
	bound ast.VarSet
}

func newSide(body ast.Body) *side { return &side{slices.Clone(body), variables(body)} }

func (s *side) binds(needed ast.VarSet) bool { return len(needed.Diff(s.bound)) == 0 }

func (s *side) add(expression *ast.Expr) {
	s.body = append(s.body, expression)
	s.bound.Update(variables(expression))
}

// gives reports whether the side alone decides the values of a variable or reference.
func (s *side) gives(term *ast.Term, bound ast.VarSet) bool {
	switch value := term.Value.(type) {
	case ast.Var:
		return s.bound.Contains(value)
	case ast.Ref:
		return s.binds(variables(term).Intersect(bound))
	}
	return false
}

func (s *side) yielding(key *ast.Term) ast.Body {
	return ast.NewBody(append(s.body.Copy(), ast.Equality.Expr(ast.NewTerm(result), key))...)
}

// sidesOf returns the operands of an equality between the two sides, and nil for any other expression.
func sidesOf(expression *ast.Expr, entry, input *side, bound ast.VarSet) (ofEntry, ofInput *ast.Term) {
	isEquality := expression.IsEquality() || expression.IsCall() && expression.Operator().Equal(ast.Equal.Ref())
	if !isEquality || !isPlain(expression) || len(expression.Operands()) != 2 {
		return nil, nil
	}
	for i := range 2 {
		ofEntry, ofInput = expression.Operand(i), expression.Operand(1-i)
		ref, isRef := ofEntry.Value.(ast.Ref)
		isOfDocument := isRef && (mentions(ref, isInput) || mentions(ref, isData))
		if !isOfDocument && entry.gives(ofEntry, bound) && input.gives(ofInput, bound) {
			return ofEntry, ofInput
		}
	}
	return nil, nil
}

// isScan reports whether an expression binds a variable to each object of one kind, or of all.
func isScan(expression *ast.Expr) bool {
	if !expression.IsEquality() || !isPlain(expression) {
		return false
	}
	variable, objects := expression.Operand(0), expression.Operand(1)
	if _, isReversed := objects.Value.(ast.Var); isReversed {
		variable, objects = objects, variable
	}
	_, isVariable := variable.Value.(ast.Var)
	ref, _ := objects.Value.(ast.Ref)
	if !isVariable || len(ref) < 3 || !isInventory(ref) {
		return false
	}
	// data.inventory.namespace[NAMESPACE][APIVERSION][KIND][NAME], or cluster with no namespace.
	lengths := map[ast.String]int{"namespace": 7, "cluster": 6}
	scope, _ := ref[2].Value.(ast.String)
	return lengths[scope] > 0 && len(ref) >= lengths[scope] && !mentions(ref, isInput)
}

func isPlain(expression *ast.Expr) bool { return !expression.Negated && len(expression.With) == 0 }

func isInventory(ref ast.Ref) bool { return isBelow(ref, "inventory") }
func isInput(ref ast.Ref) bool     { return ref[0].Equal(ast.InputRootDocument) }
func isData(ref ast.Ref) bool      { return ref[0].Equal(ast.DefaultRootDocument) }

func mentions(node ast.Ref, matches func(ast.Ref) bool) (found bool) {
	ast.WalkRefs(node, func(ref ast.Ref) bool {
		found = found || matches(ref)
		return found
	})
	return found
}

// mayRead reports whether an expression, or a rule that it leads to, has a reference that matches.
func mayRead(compiler *ast.Compiler, expression *ast.Expr, matches func(ast.Ref) bool) (found bool) {
	seen := map[*ast.Rule]bool{}
	var visit func(ast.Ref) bool
	visit = func(ref ast.Ref) bool {
		found = found || matches(ref)
		if found || !isData(ref) {
			return found
		}
		for _, rule := range compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{}) {
			if !seen[rule] {
				seen[rule] = true
				ast.WalkRefs(rule, visit)
			}
		}
		return found
	}
	ast.WalkRefs(expression, visit)
	return found
}

// variables returns those of an expression, term or body, without input, data and the names of functions.
func variables[Node *ast.Expr | *ast.Term | ast.Body](node Node) ast.VarSet {
	visitor := ast.NewVarVisitor().WithParams(ast.VarVisitorParams{SkipRefCallHead: true})
	visitor.Walk(node)
	return visitor.Vars().Diff(ast.ReservedVars)
}
