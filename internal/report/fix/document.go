package fix

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// change is one repair, with the findings that ask for it.
type change struct {
	action diag.Action
	// path starts at the top of the document, which may be a List.
	path     diag.Path
	findings []*diag.Finding

	// These are worked out anew for each version of the text.
	node, parent *tree.Node
	splices      []splice
}

// splice replaces the bytes from start up to end.
type splice struct {
	start, end int
	with       string
}

// maxFailures bounds the search for the changes that spoil a batch, since each try parses the document.
const maxFailures = 100

type repairer struct {
	*source
	made, failures int
}

// repairDocument returns the repaired text of a document that starts on the
// given line of its file, and the number of fixes in it.
func repairDocument(data []byte, line int, findings []*diag.Finding) ([]byte, int) {
	if len(findings) == 0 {
		return data, 0
	}
	r := repairer{source: parse(data)}
	if r.source == nil {
		decline(findings)
		return data, 0
	}
	changes := changesFor(r.root, line, findings)
	r.offerEdits(changes, line)
	r.apply(changes)
	return r.data, r.made
}

// offerEdits gives each finding the edits that would make its change alone.
func (r *repairer) offerEdits(changes []*change, line int) {
	var index tree.Index
	for _, c := range changes {
		r.findField(c, &index)
		splices := r.splices(c)
		// A comment that is moved may hold anything, and a report must not repeat it.
		if slices.ContainsFunc(splices, func(s splice) bool { return strings.Contains(s.with, "#") }) {
			continue
		}
		var edits []diag.Edit
		for _, s := range splices {
			edits = append(edits, diag.Edit{Range: r.rangeOf(s, line), Text: s.with})
		}
		for _, f := range c.findings {
			f.Fix = &diag.Fix{Action: f.Fix.Action, Text: f.Fix.Text, Edits: edits}
		}
	}
}

func (r *repairer) findField(c *change, index *tree.Index) {
	c.node = r.root
	for _, step := range c.path {
		c.parent, c.node = c.node, index.Child(c.node, step)
	}
}

// changesFor finds the field that each finding points at.
func changesFor(root *tree.Node, line int, findings []*diag.Finding) (changes []*change) {
	positionOf := func(f *diag.Finding) diag.Position {
		return diag.Position{Line: int32(f.Line - line + 1), Column: int32(f.Column)}
	}
	written := map[diag.Position][]diag.Path{}
	for _, f := range findings {
		written[positionOf(f)] = nil
	}
	for path, node := range root.All() {
		if paths, wanted := written[node.Start]; wanted && len(path) > 0 {
			written[node.Start] = append(paths, slices.Clone(path))
		}
	}
	type key struct {
		at     diag.Position
		action diag.Action
	}
	known := map[key]*change{}
	for _, f := range findings {
		path, k := solePath(written[positionOf(f)], f.Path), key{positionOf(f), f.Fix.Action}
		if path == nil {
			f.Fix = nil
			continue
		}
		if known[k] == nil {
			known[k] = &change{action: f.Fix.Action, path: path}
			changes = append(changes, known[k])
		}
		known[k].findings = append(known[k].findings, f)
	}
	return changes
}

// solePath picks the field among those written at one position. There are
// several if an alias or a merge key shares the text, and then it picks none.
func solePath(paths []diag.Path, field diag.Path) diag.Path {
	if len(field) == 0 {
		return nil
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(p diag.Path) bool { return p[len(p)-1] != field[len(field)-1] })
	if len(paths) != 1 || !slices.Equal(paths[0][max(len(paths[0])-len(field), 0):], field) {
		return nil
	}
	return paths[0]
}

func (r *repairer) apply(changes []*change) {
	for len(changes) > 0 {
		var batch []*change
		batch, changes = r.independent(changes)
		switch {
		case len(batch) == 0 || r.failures < maxFailures && r.try(batch):
		case len(batch) > 1 && r.failures < maxFailures:
			r.apply(batch[:len(batch)/2])
			r.apply(batch[len(batch)/2:])
		default:
			for _, c := range batch {
				decline(c.findings)
			}
		}
	}
}

// independent returns the changes that can be made together, in the order of
// the text, and those that must wait for them.
func (r *repairer) independent(changes []*change) (batch, later []*change) {
	var index tree.Index
	var possible []*change
	for _, c := range changes {
		r.findField(c, &index)
		if c.node == nil {
			continue // It went with a field around it.
		}
		if c.splices = r.splices(c); c.splices == nil {
			decline(c.findings)
			continue
		}
		possible = append(possible, c)
	}
	slices.SortStableFunc(possible, func(a, b *change) int { return cmp.Compare(a.splices[0].start, b.splices[0].start) })
	// A removal may take its neighbour's comma or dash, so a map loses one field at a time.
	end, shrunk := 0, map[*tree.Node]bool{}
	for _, c := range possible {
		if c.splices[0].start < end || shrunk[c.parent] {
			later = append(later, c)
			continue
		}
		batch, end, shrunk[c.parent] = append(batch, c), c.splices[len(c.splices)-1].end, c.action == diag.Remove
	}
	return batch, later
}

func (r *repairer) splices(c *change) []splice {
	if c.action == diag.Quote {
		return r.quote(c.node)
	}
	return r.remove(c.node, c.parent)
}

// try makes the changes if the result parses to the old tree with just those changes.
func (r *repairer) try(batch []*change) bool {
	var data []byte
	actions, done := map[*tree.Node]diag.Action{}, 0
	for _, c := range batch {
		actions[c.node] = c.action
		for _, s := range c.splices {
			data, done = append(append(data, r.data[done:s.start]...), s.with...), s.end
		}
	}
	data = append(data, r.data[done:]...)
	after, separator := parse(data), []byte("\n---")
	if after == nil || r.json && !after.json || bytes.Count(data, separator) != bytes.Count(r.data, separator) ||
		!isChanged(r.root, after.root, actions) {
		r.failures++
		return false
	}
	r.source, r.made = after, r.made+len(batch)
	return true
}

// isChanged reports whether after is before with the actions taken, and nothing else.
func isChanged(before, after *tree.Node, actions map[*tree.Node]diag.Action) bool {
	kind := before.Kind()
	if actions[before] == diag.Quote {
		kind = tree.String
	}
	if after.Kind() != kind || after.Key != before.Key || after.Text != before.Text {
		return false
	}
	rest := after.Children
	for i := range before.Children {
		if child := &before.Children[i]; actions[child] != diag.Remove {
			if len(rest) == 0 || !isChanged(child, &rest[0], actions) {
				return false
			}
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}
