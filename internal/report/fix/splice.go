package fix

import (
	"bytes"
	"strings"

	"github.com/knvet/knvet/internal/read/tree"
)

// quote keeps the scalar's text as written, so that 1.10 becomes "1.10".
func (s *source) quote(node *tree.Node) []splice {
	start := s.offset(node.ValueStart)
	if !node.Bare || node.Text == "" || !bytes.HasPrefix(s.data[start:], []byte(node.Text)) {
		return nil
	}
	end := start + len(node.Text)
	return []splice{{start, start, `"`}, {end, end, `"`}}
}

// remove takes a field out of its map, and leaves its comments where it stood.
func (s *source) remove(field, parent *tree.Node) []splice {
	if parent.Kind() != tree.Map || s.offset(field.Start) == len(s.data) {
		return nil
	}
	inFlow := s.at(s.content(parent.ValueStart)) == '{'
	e := s.scan(field, inFlow)
	after := s.skip(e.end, isBlank)
	endsLine := isBreak(s.at(after)) || s.at(after) == '#'
	var cut splice
	switch {
	case e.end <= e.start:
		return nil
	case s.startsLine(e.start) && endsLine:
		cut = s.cutLines(e)
	case inFlow:
		cut = s.cutFromLine(e, endsLine)
	case len(bytes.Trim(s.data[s.lineStart(e.start):e.start], "- ")) == 0:
		cut = s.cutAfterDash(e)
	default:
		return nil
	}
	if !inFlow || e.comma {
		return []splice{cut}
	}
	return s.withCommaBefore(cut)
}

// trailingComment returns the entry's comments, with the one that follows it on its last line.
func (s *source) trailingComment(e entry) []string {
	if after := s.skip(e.end, isBlank); s.at(after) == '#' {
		return append(e.comments, string(s.data[after:s.lineEnd(after)]))
	}
	return e.comments
}

// cutLines removes an entry that has its lines to itself.
func (s *source) cutLines(e entry) splice {
	start := s.lineStart(e.start)
	if comments := s.trailingComment(e); len(comments) > 0 {
		return splice{e.start, s.lineEnd(e.end), strings.Join(comments, s.newline+string(s.data[start:e.start]))}
	}
	return splice{start: start, end: s.nextLine(e.end)}
}

// cutAfterDash removes the first key of a list item. The next key moves up to the dash if it can.
func (s *source) cutAfterDash(e entry) splice {
	indent := strings.Repeat(" ", e.start-s.lineStart(e.start))
	if comments := s.trailingComment(e); len(comments) > 0 {
		return splice{e.start, s.lineEnd(e.end), strings.Join(comments, s.newline+indent)}
	}
	line := s.nextLine(e.end)
	if next := s.skip(line, isBlank); next-line == len(indent) && !isBreak(s.at(next)) && s.at(next) != '#' {
		return splice{start: e.start, end: next}
	}
	return splice{start: s.skipBack(e.start, isBlank), end: s.lineEnd(e.end)}
}

// cutFromLine removes an entry of a flow map that shares a line with other text.
func (s *source) cutFromLine(e entry, endsLine bool) splice {
	cut := splice{start: e.start, end: e.end}
	switch {
	case len(e.comments) > 0:
		newline := s.newline + strings.Repeat(" ", e.start-s.lineStart(e.start))
		cut.with, cut.end = strings.Join(e.comments, newline)+newline, s.skip(e.end, isBlank)
		if !isSpace(s.at(e.start - 1)) {
			cut.with = " " + cut.with
		}
	case endsLine || !e.comma && !s.startsLine(e.start):
		cut.start = s.skipBack(e.start, isBlank)
	default:
		cut.end = s.skip(e.end, isBlank)
	}
	return cut
}

// withCommaBefore also removes the comma that the last entry of a flow map leaves
// hanging. One that may be part of a comment stays, which YAML allows.
func (s *source) withCommaBefore(cut splice) []splice {
	comma := s.skipBack(cut.start, isSpace) - 1
	if s.at(comma) != ',' {
		return []splice{cut}
	}
	if !s.json && bytes.ContainsRune(s.data[comma:cut.start], '\n') && bytes.ContainsRune(s.data[s.lineStart(comma):comma], '#') {
		return []splice{cut}
	}
	return []splice{{start: comma, end: comma + 1}, cut}
}
