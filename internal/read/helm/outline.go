package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// entry is a key or a list item that a template spells out. A template is not
// YAML, so its outline goes by indentation alone, and holds both arms of an if.
type entry struct {
	line   int32
	indent int
	key    string
	isItem bool
	// value is the rest of its line, and actions are the lines of {{ }} next to it.
	value, actions string
	children       []*entry
}

var keyLine = regexp.MustCompile(`^["']?([^\s"'{#][^"'{]*?)["']?:(?:\s+(.*))?$`)

// outline returns an entry for each document of a template.
func outline(text []byte) (documents []*entry) {
	var open []*entry
	var pending string
	add := func(e *entry) {
		if open == nil {
			open = []*entry{{line: e.line, indent: -1}}
			documents = append(documents, open[0])
		}
		// A list may be indented no further than its key.
		for last := open[len(open)-1]; last.indent > e.indent || last.indent == e.indent && (last.isItem || !e.isItem); last = open[len(open)-1] {
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1]
		e.actions = pending
		parent.children, open = append(parent.children, e), append(open, e)
	}
	var number int32
	for line := range strings.Lines(string(text)) {
		number++
		rest := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " "))
		switch {
		case strings.HasPrefix(line, "---"):
			open = nil
		case strings.HasPrefix(rest, "{{"):
			if pending += line; open != nil && len(open[len(open)-1].actions) < maxActions {
				open[len(open)-1].actions += line
			}
			pending = pending[max(len(pending)-maxActions, 0):]
		case rest != "" && rest[0] != '#':
			if item, isItem := strings.CutPrefix(rest+" ", "- "); isItem {
				add(&entry{line: number, indent: indent, isItem: true, value: strings.TrimSpace(item)})
				rest, indent = strings.TrimSpace(item), indent+2
			}
			if match := keyLine.FindStringSubmatch(rest); match != nil {
				add(&entry{line: number, indent: indent, key: match[1], value: match[2]})
			}
			pending = ""
		}
	}
	return documents
}

// maxActions bounds the text that is kept of the actions next to one entry.
const maxActions = 2000

func (e *entry) isLiteral() bool { return e.value != "" && !strings.Contains(e.value, "{{") }

func (e *entry) hasActions() bool {
	return strings.Contains(e.value+e.actions, "{{") || slices.ContainsFunc(e.children, (*entry).hasActions)
}

// agreement says how well the literal parts of an entry and its children fit a rendered node.
func (e *entry) agreement(node *tree.Node) (score int) {
	if len(e.children) == 0 && e.isLiteral() && node.IsSet() && node.Kind() < tree.List {
		if value, _, _ := strings.Cut(e.value, " #"); strings.Trim(strings.TrimSpace(value), `"'`) == node.Text {
			return 2
		}
		return -2
	}
	for _, child := range e.children {
		if field := node.Get(child.key); !child.isItem && field != nil {
			score += child.agreement(field)
		}
	}
	return score
}

// follow goes down a path of a rendered node for as long as the template spells it
// out. It returns the last entry, and the rest of the path.
func (e *entry) follow(node *tree.Node, path diag.Path) (*entry, diag.Path) {
	if len(path) == 0 || node.At(path[:1]) == nil {
		return e, path
	}
	step, child := path[0], node.At(path[:1])
	var candidates []*entry
	for _, candidate := range e.children {
		if candidate.isItem == step.InList && candidate.key == step.Key {
			candidates = append(candidates, candidate)
		}
	}
	best, score := bestFit(candidates, child, step.Index)
	// An item that contradicts the template's own was added from elsewhere.
	if best == nil || step.InList && score < 0 {
		return e, path
	}
	return best.follow(child, path[1:])
}

// bestFit returns the entry that agrees most with a node. The one at index wins a tie.
func bestFit(candidates []*entry, node *tree.Node, index int) (best *entry, bestScore int) {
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
