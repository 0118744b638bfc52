package fix

import (
	"strings"

	"github.com/knvet/knvet/internal/read/tree"
)

// entry is the extent of a key and its value.
type entry struct {
	// end is just past the value or, in a flow map, the comma that follows it.
	start, end int
	comma      bool
	// comments are those before end.
	comments []string
}

// scan finds where a field ends. The parser records only where nodes start, and
// that is what tells a quote or bracket from the same character in plain text.
func (s *source) scan(field *tree.Node, inFlow bool) entry {
	starts := map[int]*tree.Node{}
	for _, node := range field.All() {
		if key := s.content(node.Start); starts[key] == nil {
			starts[key] = node
		}
		if node.IsSet() || node.Text != "" || !node.Bare {
			starts[s.content(node.ValueStart)] = node
		}
	}
	e := entry{start: s.offset(field.Start)}
	var pending []string
	depth, inWord := 0, false
	for i := e.start; i < len(s.data) && !e.comma; {
		c, node, next := s.data[i], starts[i], i+1
		flow := inFlow || depth > 0
		if isSpace(c) {
			i, inWord = next, false
			continue
		}
		if c == '#' && !inWord {
			pending, i = append(pending, string(s.data[i:s.lineEnd(i)])), s.lineEnd(i)
			continue
		}
		if !flow && i > e.start && s.endsBlock(i, field) || inFlow && depth == 0 && (c == '}' || c == ']') {
			break
		}
		inWord = false
		switch {
		case node != nil && (c == '"' || c == '\''):
			next = s.quotedEnd(i)
		case node != nil && (c == '|' || c == '>'):
			next = s.skip(next, func(c byte) bool { return strings.IndexByte("+-123456789", c) >= 0 })
			if end := s.blockScalarEnd(next, node.Text); end > next {
				if comment := s.skip(next, isBlank); s.at(comment) == '#' {
					pending = append(pending, string(s.data[comment:s.lineEnd(comment)]))
				}
				next = end
			}
		case (flow || node != nil) && (c == '{' || c == '['):
			depth++
		case flow && (c == '}' || c == ']'):
			depth--
		case flow && c == ',':
			e.comma = depth == 0
		default:
			inWord = starts[next] == nil
		}
		i, e.end, e.comments, pending = next, next, append(e.comments, pending...), nil
	}
	return e
}

// endsBlock reports whether the text at i starts a line that is no longer the field's.
func (s *source) endsBlock(i int, field *tree.Node) bool {
	if !s.startsLine(i) {
		return false
	}
	column := int32(i-s.lineStart(i)) + 1
	ownItem := field.Kind() == tree.List && s.at(i) == '-' && isSpace(s.at(i+1))
	return column < field.Start.Column || column == field.Start.Column && !ownItem
}

// quotedEnd returns the offset just past the quoted scalar that starts at i.
func (s *source) quotedEnd(i int) int {
	quote := s.data[i]
	for i++; i < len(s.data); i++ {
		switch c := s.data[i]; {
		case c == '\\' && quote == '"', c == '\'' && quote == '\'' && s.at(i+1) == '\'':
			i++
		case c == quote:
			return i + 1
		}
	}
	return len(s.data)
}

// blockScalarEnd returns the end of the last line of text of the | or > scalar
// whose header ends at i, or i if it has none.
func (s *source) blockScalarEnd(i int, value string) int {
	kept := -1 // The spaces at the start of the first line that are text, not indentation.
	for line := range strings.Lines(value) {
		if strings.TrimSpace(line) != "" {
			kept = len(line) - len(strings.TrimLeft(line, " "))
			break
		}
	}
	end, margin := i, -1
	for line := s.nextLine(i); kept >= 0 && line < len(s.data); line = s.nextLine(line) {
		if isBreak(s.at(s.skip(line, isBlank))) {
			continue
		}
		indent := s.skip(line, func(c byte) bool { return c == ' ' }) - line
		if margin < 0 {
			margin = indent - kept
		}
		if indent < margin {
			break
		}
		end = s.lineEnd(line)
	}
	return end
}
