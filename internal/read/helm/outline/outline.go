// Package outline matches the output of a Helm template with its text, since Helm keeps no record of which line
// printed what.
package outline

import (
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// Entry is a key or a list item that a template spells out. A template is not
// YAML, so its outline goes by indentation alone, and holds both arms of an if.
type Entry struct {
	Line   int32
	Key    string
	IsItem bool
	// Value is the rest of its line.
	Value string
	// Actions are the nearest of the lines of {{ }} that stand between it and the entries before and after it.
	Actions  []Action
	Children []*Entry
	indent   int
}

// Action is a line that starts with {{.
type Action struct {
	Line int32
	Text string
}

// maxActions bounds the actions that an entry keeps from each side.
const maxActions = 16

// Outline has an entry for each document of a template.
type Outline []*Entry

// Of returns the outline of a template.
func Of(text []byte) Outline {
	var b builder
	for line := range strings.Lines(string(text)) {
		b.line++
		b.read(line)
	}
	return b.documents
}

type builder struct {
	documents Outline
	line      int32
	// open leads from the document to its last entry.
	open []*Entry
	// pending are the actions since that entry.
	pending []Action
}

// cutKey splits a line that starts with a key which the template spells out.
func cutKey(line string) (key, value string, found bool) {
	key, value, found = strings.Cut(line+" ", ": ")
	key = strings.Trim(key, `"'`)
	isLiteral := key != "" && key[0] != '#' && !strings.ContainsAny(key, `"'{`)
	return key, strings.TrimSpace(value), found && isLiteral
}

func (b *builder) read(line string) {
	rest := strings.TrimSpace(line)
	indent := len(line) - len(strings.TrimLeft(line, " "))
	switch {
	case strings.HasPrefix(line, "---"):
		b.open = nil
	case strings.HasPrefix(rest, "{{"):
		action := Action{b.line, rest}
		if b.pending = append(b.pending, action); b.open != nil && len(b.pending) <= maxActions {
			last := b.open[len(b.open)-1]
			last.Actions = append(last.Actions, action)
		}
	case rest != "" && rest[0] != '#':
		if item, isItem := strings.CutPrefix(rest+" ", "- "); isItem {
			rest = strings.TrimSpace(item)
			b.add(&Entry{indent: indent, IsItem: true, Value: rest})
			indent += len("- ")
		}
		if key, value, found := cutKey(rest); found {
			b.add(&Entry{indent: indent, Key: key, Value: value})
		}
		b.pending = nil
	}
}

func (b *builder) add(e *Entry) {
	if b.open == nil {
		b.open = []*Entry{{Line: b.line, indent: -1}}
		b.documents = append(b.documents, b.open[0])
	}
	for !b.open[len(b.open)-1].holds(e) {
		b.open = b.open[:len(b.open)-1]
	}
	e.Line = b.line
	e.Actions = append(e.Actions, b.pending[max(len(b.pending)-maxActions, 0):]...)
	parent := b.open[len(b.open)-1]
	parent.Children = append(parent.Children, e)
	b.open = append(b.open, e)
}

// holds allows for a list that is indented no further than its key.
func (e *Entry) holds(next *Entry) bool {
	return e.indent < next.indent || e.indent == next.indent && next.IsItem && !e.IsItem
}

// IsLiteral reports whether the entry has a value with no action in it.
func (e *Entry) IsLiteral() bool { return e.Value != "" && !strings.Contains(e.Value, "{{") }

// Document returns the entry that a rendered document most likely came from.
func (o Outline) Document(root *tree.Node) *Entry {
	if document, _ := bestFit(o, root, -1); document != nil {
		return document
	}
	return &Entry{Line: 1}
}

// Follow goes down a path of a rendered document for as long as the template spells it
// out. It returns the last entry, and the rest of the path.
func (o Outline) Follow(root *tree.Node, path diag.Path) (*Entry, diag.Path) {
	e, node := o.Document(root), root
	for i, step := range path {
		node = node.At(path[i : i+1])
		child := e.Child(step, node)
		if child == nil {
			return e, path[i:]
		}
		e = child
	}
	return e, nil
}

// Child returns the entry that spells out the rendered node at a step below e, or nil.
func (e *Entry) Child(step diag.Step, node *tree.Node) *Entry {
	if node == nil {
		return nil
	}
	var candidates []*Entry
	for _, candidate := range e.Children {
		if candidate.IsItem == step.InList && candidate.Key == step.Key {
			candidates = append(candidates, candidate)
		}
	}
	if len(candidates) == 1 && !step.InList {
		return candidates[0]
	}
	best, score := bestFit(candidates, node, step.Index)
	// An item that contradicts the template's own was added from elsewhere.
	if step.InList && score < 0 {
		return nil
	}
	return best
}

// bestFit returns the entry that agrees most with a node. The one at index wins a tie.
func bestFit(candidates []*Entry, node *tree.Node, index int) (best *Entry, bestScore int) {
	for i, candidate := range candidates {
		score := candidate.agreement(node)
		if i == index {
			score++
		}
		if best == nil || score > bestScore {
			best, bestScore = candidate, score
		}
	}
	return best, bestScore
}

// agreement says how well the literal parts of an entry and its children fit a rendered node.
func (e *Entry) agreement(node *tree.Node) (score int) {
	if len(e.Children) == 0 && e.IsLiteral() && node.IsSet() && node.Kind() < tree.List {
		value, _, _ := strings.Cut(e.Value, " #")
		if strings.Trim(strings.TrimSpace(value), `"'`) == node.Text {
			return 2
		}
		return -2
	}
	for _, child := range e.Children {
		if field := node.Get(child.Key); !child.IsItem && field != nil {
			score += child.agreement(field)
		}
	}
	return score
}
