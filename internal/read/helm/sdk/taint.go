package sdk

import (
	"bytes"
	"maps"
	"slices"
	"text/template/parse"

	"github.com/knvet/knvet/internal/diag"
)

// reach says how something that is not available bears on a line of a template.
type reach uint8

const (
	untouched reach = iota
	// guarded is a line that runs or not by it.
	guarded
	// included is a line that includes a template which uses it.
	included
	// direct is a line that computes with it.
	direct
)

// taint follows something that is not available, such as what lookup finds, through variables and named templates.
type taint struct {
	cause diag.DoubtCause
	// functions, values and fields are the names that give it. values holds keys at the top of .Values.
	functions, values, fields []string
	defines                   map[string]bool
	// lines is by the name of a template's file.
	lines map[string]map[int32]reach
}

// taints returns one for each thing that a pass has lacked.
func (r *release) taints(p *run) (taints []*taint) {
	// To helm template, lookup always finds nothing.
	if p.functions.lookedUp && r.Installer != Template {
		taints = append(taints, &taint{cause: diag.LookedUp, functions: []string{"lookup"}})
	}
	if len(r.result.Missing) > 0 {
		t := &taint{cause: diag.MissingDependency, fields: []string{"Subcharts"}}
		for _, dependency := range r.cache.charts[r.Chart.Digest].Metadata.Dependencies {
			if !slices.Contains(r.result.Missing, dependency.Name) {
				continue
			}
			t.values = append(t.values, nameOf(dependency))
			if len(dependency.ImportValues) > 0 {
				t.fields = append(t.fields, "Values")
			}
		}
		taints = append(taints, t)
	}
	for _, t := range taints {
		t.spread(templatesOf(p.chart))
	}
	return taints
}

// reaches reports whether the failure at the end of some calls may come from the taint.
func (t *taint) reaches(frames []frame, isRefusal bool) bool {
	for i, f := range frames {
		switch how := t.lines[f.source][f.line]; {
		case how == direct, how == included && i == len(frames)-1, how == guarded && isRefusal:
			return true
		}
	}
	return false
}

// spread marks lines until it finds no more named templates. It parses only the files that have one of the names.
func (t *taint) spread(templates map[string]template) {
	t.defines, t.lines = map[string]bool{}, map[string]map[int32]reach{}
	for names := slices.Concat(t.functions, t.values, t.fields); len(names) > 0; {
		known := maps.Clone(t.defines)
		for source, file := range templates {
			if slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(file.text, []byte(name)) }) {
				t.markFile(source, file.text)
			}
		}
		names = slices.DeleteFunc(slices.Collect(maps.Keys(t.defines)), func(name string) bool { return known[name] })
	}
}

func (t *taint) markFile(source string, text []byte) {
	trees, parser := map[string]*parse.Tree{}, parse.New(source)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(string(text), "", "", trees); err != nil {
		return
	}
	t.lines[source] = map[int32]reach{}
	var lineEnds []parse.Pos
	for i, b := range text {
		if b == '\n' {
			lineEnds = append(lineEnds, parse.Pos(i))
		}
	}
	for name, tree := range trees {
		m := &marker{taint: t, marks: t.lines[source], lineEnds: lineEnds, variables: map[string]bool{}}
		m.list(tree.Root, scope{})
		if m.found {
			t.defines[name] = true
		}
	}
}

// marker marks the lines of one template.
type marker struct {
	*taint
	marks     map[int32]reach
	lineEnds  []parse.Pos
	variables map[string]bool
	found     bool
}

// scope says whether the taint is in the dot, and whether it decides that a list of nodes runs.
type scope struct{ dot, guard bool }

func (m *marker) list(list *parse.ListNode, s scope) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			m.action(node.Pipe, s)
		case *parse.TemplateNode:
			if m.action(node.Pipe, s); m.defines[node.Name] {
				m.mark(node, included)
			}
		case *parse.IfNode:
			m.branch(&node.BranchNode, s, false)
		case *parse.WithNode:
			m.branch(&node.BranchNode, s, true)
		case *parse.RangeNode:
			m.branch(&node.BranchNode, s, true)
		}
	}
}

func (m *marker) branch(node *parse.BranchNode, s scope, setsDot bool) {
	tainted := m.action(node.Pipe, s)
	s.guard = s.guard || tainted
	inner := s
	if setsDot {
		inner.dot = tainted
	}
	m.list(node.List, inner)
	m.list(node.ElseList, s)
}

// changesMap holds the functions that change the map which they are given.
var changesMap = []string{"set", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"}

// action marks a pipeline, and the variables that it sets. It reports whether its value is tainted.
func (m *marker) action(pipe *parse.PipeNode, s scope) bool {
	if pipe == nil {
		return false
	}
	operands := operandsOf(pipe)
	how, changes := untouched, false
	for _, operand := range operands {
		how = max(how, m.reachOf(operand, s))
		function, isFunction := operand.(*parse.IdentifierNode)
		changes = changes || isFunction && slices.Contains(changesMap, function.Ident)
	}
	if how == untouched && !s.guard {
		return false
	}
	for _, variable := range pipe.Decl {
		// A new variable lives only while the guard holds.
		m.variables[variable.Ident[0]] = how != untouched || pipe.IsAssign || m.variables[variable.Ident[0]]
	}
	for _, operand := range operands {
		m.mark(operand, max(how, guarded))
		if variable, ok := operand.(*parse.VariableNode); ok && changes && variable.Ident[0] != "$" {
			m.variables[variable.Ident[0]] = true
		}
	}
	return how != untouched
}

func (m *marker) mark(node parse.Node, how reach) {
	before, _ := slices.BinarySearch(m.lineEnds, node.Position())
	line := int32(before + 1)
	m.marks[line], m.found = max(m.marks[line], how), true
}

func (m *marker) reachOf(operand parse.Node, s scope) reach {
	tainted := false
	switch node := operand.(type) {
	case *parse.IdentifierNode:
		tainted = slices.Contains(m.functions, node.Ident)
	case *parse.DotNode:
		tainted = s.dot
	case *parse.FieldNode:
		tainted = s.dot || m.names(node.Ident)
	case *parse.VariableNode:
		tainted = m.variables[node.Ident[0]] || m.names(node.Ident)
	case *parse.StringNode:
		if m.defines[node.Text] {
			return included
		}
		// As in index .Values "my-database".
		tainted = slices.Contains(m.values, node.Text)
	}
	if tainted {
		return direct
	}
	return untouched
}

func (t *taint) names(chain []string) bool {
	for i, name := range chain {
		if slices.Contains(t.fields, name) || i > 0 && chain[i-1] == "Values" && slices.Contains(t.values, name) {
			return true
		}
	}
	return false
}

// operandsOf returns the functions and the arguments of a pipeline, also those in parentheses.
func operandsOf(node parse.Node) (operands []parse.Node) {
	switch node := node.(type) {
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			for _, argument := range command.Args {
				operands = append(operands, operandsOf(argument)...)
			}
		}
		return operands
	case *parse.ChainNode:
		return operandsOf(node.Node)
	default:
		return []parse.Node{node}
	}
}
