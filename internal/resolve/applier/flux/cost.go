package flux

import (
	"strings"

	"github.com/fluxcd/pkg/envsubst/parse"

	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/budget"
)

var errTooManyVariables = tree.LimitError("its variables take more time or memory to substitute than knvet gives them")

const (
	// copiesPerByte says how much cheaper it is to pass over a text than to keep one.
	copiesPerByte = 32
	// useCost is the work of one ${...}. The library's parser recurses for each.
	useCost = 16 * budget.Step
	// placeholderSize is the most that the placeholder of an unknown variable adds to its name.
	placeholderSize = 16
)

// costs holds the operators that may do more than read their variable and its arguments.
var costs = budget.Costs{}.
	Set(budget.Copies(0, 2), "//").
	Set(trims, "#", "##", "%", "%%")

// trims matches the pattern against each prefix of the value, from each of its bytes.
func trims(args budget.Arguments) float64 { return args.At(0).Items * budget.Compares(0, 1)(args) }

// pay spends the worst cost of substituting the variables in a text.
func (s *substitution) pay(text string) error {
	// The library copies the whole text for each escape.
	escapes := strings.Count(text, "$$") + strings.Count(text, `\\`)
	parsing := useCost*float64(strings.Count(text, "${")) + float64(escapes)*float64(len(text))/copiesPerByte
	if err := s.budget.Spend(parsing); err != nil {
		return err
	}
	// Text that does not parse is never substituted.
	if parsed, err := parse.Parse(text); err == nil {
		s.payFor(parsed.Root)
	}
	return s.budget.Spend(0)
}

// payFor returns the most bytes that an expression may give. The budget remembers whether it is exceeded.
func (s *substitution) payFor(node parse.Node) (size float64) {
	switch node := node.(type) {
	case *parse.TextNode:
		return float64(len(node.Value))
	case *parse.ListNode:
		for _, item := range node.Nodes {
			size += s.payFor(item)
		}
	case *parse.FuncNode:
		length := float64(max(len(s.ByName[node.Param].Value), len(node.Param)+placeholderSize))
		args := budget.Arguments{{Size: length, Items: length}}
		for _, arg := range node.Args {
			args = append(args, budget.Argument{Size: s.payFor(arg)})
		}
		_ = s.budget.Call(costs, node.Name, args)
		size = args.Size()
		if node.Name == "//" {
			size += costs[node.Name](args)
		}
	}
	return size
}
