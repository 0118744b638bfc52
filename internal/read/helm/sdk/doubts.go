package sdk

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm/outline"
	"github.com/knvet/knvet/internal/read/tree"
)

// uncertainLines are the lines of one template that print, or decide on, something that is not available.
type uncertainLines struct {
	cause diag.DoubtCause
	lines map[int32]bool
	// mayBeEmpty holds more lines, on which only an empty value is in doubt.
	mayBeEmpty map[int32]bool
}

// uncertainties returns the lines of a template for each cause of doubt that bears on it.
func (r *release) uncertainties(p *run, taints []*taint, source string, t template) (all []uncertainLines) {
	for _, taint := range taints {
		u := uncertainLines{cause: taint.cause, lines: map[int32]bool{}}
		for line, how := range taint.lines[source] {
			u.lines[line] = how > guarded
		}
		if len(u.lines) > 0 {
			all = append(all, u)
		}
	}
	if r.Placeholders {
		all = append(all, placeholderLines(p, t))
	}
	return all
}

// readsData matches an action other than a bare end or else.
var readsData = regexp.MustCompile(`\{\{.*[.$"]`)

func placeholderLines(p *run, t template) uncertainLines {
	u := uncertainLines{cause: diag.PlaceholderValues, lines: map[int32]bool{}, mayBeEmpty: map[int32]bool{}}
	var number int32
	for line := range bytes.Lines(t.text) {
		number++
		if text := string(line); readsData.MatchString(text) && !isMisspelt(p, t, text) {
			u.lines[number], u.mayBeEmpty[number] = namesUnset(p, t, text, true), true
		}
	}
	return u
}

// valuesKeys returns where the values that a piece of a template names stand among those of the top chart.
func (t template) valuesKeys(text string) (all [][]string) {
	for _, path := range outline.References(text) {
		keys := slices.Clone(t.keys)
		for _, step := range path {
			keys = append(keys, step.Key)
		}
		all = append(all, keys)
	}
	return all
}

// namesUnset reports whether a piece of a template names a value that is not set.
// With follow, it also looks into values that are templates themselves, as for tpl.
func namesUnset(p *run, t template, text string, follow bool) bool {
	return !strings.Contains(text, "default") && slices.ContainsFunc(t.valuesKeys(text), func(keys []string) bool {
		switch value := valueAt(p.values(), keys).(type) {
		case string:
			return value == "" || follow && namesUnset(p, t, value, false)
		case map[string]any:
			return len(value) == 0
		case []any:
			return len(value) == 0
		default:
			return value == nil
		}
	})
}

// isMisspelt reports whether a piece of a template names a key that the values lack, beside one that is much like it.
func isMisspelt(p *run, t template, text string) bool {
	return slices.ContainsFunc(t.valuesKeys(text), func(keys []string) bool {
		values := p.values()
		for _, key := range keys {
			child, found := values[key]
			if !found {
				return isTypo(key, values)
			}
			values, _ = child.(map[string]any)
		}
		return false
	})
}

// doubts returns one for each field at or below a node that an uncertain line fills, leaves empty or leaves out.
func (u uncertainLines) doubts(e *outline.Entry, node *tree.Node, path diag.Path) (doubts diag.Doubts) {
	isFilled := len(e.Children) == 0 && u.lines[e.Line]
	if len(path) > 0 && (isFilled || isEmpty(node) && u.mayEmpty(e)) {
		return u.doubtAt(path, node)
	}
	for i := range node.Children {
		child, step := &node.Children[i], node.StepTo(i)
		below := append(slices.Clip(path), step)
		if spelt := e.Child(step, child); spelt != nil {
			doubts = append(doubts, u.doubts(spelt, child, below)...)
		} else if u.mayEmpty(e) || slices.ContainsFunc(e.Children, u.mayEmpty) {
			doubts = append(doubts, u.emptyFields(child, below)...)
		}
	}
	for _, child := range e.Children {
		if !child.IsItem && node.Get(child.Key) == nil && isNextTo(child, u.lines) {
			doubts = append(doubts, diag.Doubt{Cause: u.cause, Path: path.Key(child.Key)})
		}
	}
	return doubts
}

// emptyFields is for a node that a helper or a function has printed.
func (u uncertainLines) emptyFields(node *tree.Node, path diag.Path) (doubts diag.Doubts) {
	if isEmpty(node) {
		return u.doubtAt(path, node)
	}
	for i := range node.Children {
		doubts = append(doubts, u.emptyFields(&node.Children[i], append(slices.Clip(path), node.StepTo(i)))...)
	}
	return doubts
}

// doubtAt also doubts the map around an empty field, where the server reports that it needs one of several.
func (u uncertainLines) doubtAt(path diag.Path, node *tree.Node) diag.Doubts {
	doubts := diag.Doubts{{Cause: u.cause, Path: path}}
	if isEmpty(node) && len(path) > 1 {
		doubts = append(doubts, diag.Doubt{Cause: u.cause, Path: path[:len(path)-1], Exact: true})
	}
	return doubts
}

func isEmpty(node *tree.Node) bool {
	return !node.IsSet() || node.Text == "" && len(node.Children) == 0
}

// mayEmpty reports whether an uncertain line may be why an entry, or something that is printed next to it, is empty.
func (u uncertainLines) mayEmpty(e *outline.Entry) bool {
	return u.mayBeEmpty[e.Line] || isNextTo(e, u.lines) || isNextTo(e, u.mayBeEmpty)
}

func isNextTo(e *outline.Entry, lines map[int32]bool) bool {
	return slices.ContainsFunc(e.Actions, func(action outline.Action) bool { return lines[action.Line] })
}
