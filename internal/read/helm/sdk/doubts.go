package sdk

import (
	"bytes"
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

func placeholderLines(p *run, t template) uncertainLines {
	u := uncertainLines{cause: diag.PlaceholderValues, lines: map[int32]bool{}, mayBeEmpty: map[int32]bool{}}
	var number int32
	for line := range bytes.Lines(t.text) {
		number++
		if text := string(line); strings.Contains(text, "{{") && !isMisspelt(p, t, text) {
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
		switch value, _ := valueAt(p.values(), keys); value := value.(type) {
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
	isEmpty := !node.IsSet() || node.Text == "" && len(node.Children) == 0
	isValue := len(e.Children) == 0
	if len(path) > 0 && (isValue && u.lines[e.Line] || isEmpty && (u.mayBeEmpty[e.Line] || u.isNextTo(e))) {
		return diag.Doubts{{Cause: u.cause, Path: path}}
	}
	for i := range node.Children {
		child, step := &node.Children[i], diag.Step{Key: node.Children[i].Key}
		if node.Kind() == tree.List {
			step = diag.Step{Index: i, InList: true}
		}
		if spelt := e.Child(step, child); spelt != nil {
			doubts = append(doubts, u.doubts(spelt, child, append(slices.Clip(path), step))...)
		}
	}
	for _, child := range e.Children {
		if !child.IsItem && node.Get(child.Key) == nil && u.isNextTo(child) {
			doubts = append(doubts, diag.Doubt{Cause: u.cause, Path: path.Key(child.Key)})
		}
	}
	return doubts
}

func (u uncertainLines) isNextTo(e *outline.Entry) bool {
	return slices.ContainsFunc(e.Actions, func(action outline.Action) bool { return u.lines[action.Line] })
}
