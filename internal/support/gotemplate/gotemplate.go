// Package gotemplate runs a repository's own Go templates within a budget.
package gotemplate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"text/template"
	"text/template/parse"

	"github.com/knvet/knvet/internal/support/budget"
)

// Dialect is how one controller sets up Go's templates.
type Dialect struct {
	// Functions have the names and arguments of Sprig's, or cost no more than their arguments and results.
	Functions template.FuncMap
	Options   []string
	// Left and Right are the delimiters, if they are not the usual ones.
	Left, Right string
}

// Engine parses each text once. It is not for concurrent use.
type Engine struct {
	dialect Dialect
	budget  *budget.Budget
	parsed  map[string]*template.Template
}

// New returns an engine that draws on a budget. It takes over the dialect's map of functions.
func New(dialect Dialect, from *budget.Budget) *Engine {
	e := &Engine{dialect: dialect, budget: from, parsed: map[string]*template.Template{}}
	all := dialect.Functions
	// The built-in ones are named so that they are metered too.
	all["print"], all["printf"], all["println"] = fmt.Sprint, fmt.Sprintf, fmt.Sprintln
	all["html"], all["js"], all["urlquery"] = template.HTMLEscaper, template.JSEscaper, template.URLQueryEscaper
	e.meter(all)
	return e
}

// Error is a fault of a template, at a line of its text.
type Error struct {
	Line    int
	Problem string
}

func (e *Error) Error() string { return e.Problem }

// Execute returns what a template prints. Its error is an *Error or budget.ErrExceeded.
func (e *Engine) Execute(text string, data any) (string, error) {
	parsed, err := e.parse(text)
	if err != nil {
		return "", inPlainWords(err)
	}
	output := &meteredBuilder{budget: e.budget}
	err = e.budget.Timed(func() error { return parsed.Execute(output, data) })
	if errors.Is(err, budget.ErrExceeded) {
		return "", budget.ErrExceeded
	}
	if err != nil {
		return "", inPlainWords(err)
	}
	return output.text.String(), nil
}

var errorPrefix = regexp.MustCompile(`^template: [^:]*:(\d+)[\d:]* (executing "[^"]*" )?`)

func inPlainWords(err error) error {
	plain := &Error{Problem: err.Error()}
	if prefix := errorPrefix.FindStringSubmatch(plain.Problem); prefix != nil {
		plain.Problem = plain.Problem[len(prefix[0]):]
		plain.Line, _ = strconv.Atoi(prefix[1])
	}
	return plain
}

func (e *Engine) parse(text string) (*template.Template, error) {
	if parsed := e.parsed[text]; parsed != nil {
		return parsed, nil
	}
	// Adding all the functions to each template would take longer than the rest.
	d := e.dialect
	named := template.FuncMap{stepName: d.Functions[stepName]}
	for _, word := range identifier.FindAllString(text, -1) {
		if function := d.Functions[word]; function != nil {
			named[word] = function
		}
	}
	parsed, err := template.New("").Delims(d.Left, d.Right).Funcs(named).Option(d.Options...).Parse(text)
	if err != nil {
		return nil, err
	}
	step := template.Must(template.New("").Funcs(named).Parse("{{" + stepName + "}}")).Root.Nodes[0]
	for _, defined := range parsed.Templates() {
		countSteps(defined.Root, step)
	}
	e.parsed[text] = parsed
	return parsed, nil
}

var identifier = regexp.MustCompile(`\w+`)

// countSteps puts a step at the start of each list, since nothing else can end a loop or a recursion.
func countSteps(list *parse.ListNode, step parse.Node) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch node := node.(type) {
		case *parse.RangeNode:
			branch = &node.BranchNode
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		default:
			continue
		}
		countSteps(branch.List, step)
		countSteps(branch.ElseList, step)
	}
	list.Nodes = slices.Insert(list.Nodes, 0, step)
}
