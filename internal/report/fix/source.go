package fix

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// source is the text of one document, with its tree.
type source struct {
	data []byte
	root *tree.Node
	json bool
	// newline is the line end that the document uses.
	newline string
	// lines holds the offset of each line, and columns that of each character of the lines asked for.
	lines   []int
	columns map[int32][]int
}

// parse returns nil for a document that does not parse, or whose lines the parser and an editor would count differently.
func parse(data []byte) *source {
	root, _, err := tree.Parse(data, tree.YAML11)
	s := &source{data: data, root: root, json: tree.IsJSON(data), newline: "\n", lines: []int{0}, columns: map[int32][]int{}}
	returns := bytes.Count(data, []byte("\r\n"))
	oddBreaks := bytes.ContainsAny(data, "\u0085\u2028\u2029") || bytes.Count(data, []byte("\r")) > returns
	if err != nil || root == nil || !utf8.Valid(data) || oddBreaks && !s.json {
		return nil
	}
	if returns > 0 {
		s.newline = "\r\n"
	}
	for line := range bytes.Lines(data) {
		s.lines = append(s.lines, s.lines[len(s.lines)-1]+len(line))
	}
	return s
}

// offset returns the length of the text for a position that is not in it.
func (s *source) offset(at diag.Position) int {
	if at.Line < 1 || int(at.Line) >= len(s.lines) {
		return len(s.data)
	}
	columns := s.columnsOf(at.Line)
	if at.Column < 1 || int(at.Column) > len(columns) {
		return len(s.data)
	}
	return columns[at.Column-1]
}

// columnsOf returns the offset of each character of a line.
func (s *source) columnsOf(line int32) []int {
	if s.columns[line] == nil {
		start := s.lines[line-1]
		for i := range string(s.data[start:s.lines[line]]) {
			s.columns[line] = append(s.columns[line], start+i)
		}
	}
	return s.columns[line]
}

// rangeOf returns what a splice replaces, in a file where the document starts on the given line.
func (s *source) rangeOf(cut splice, firstLine int) (r diag.Range) {
	r.Line, r.Column = s.position(cut.start)
	r.EndLine, r.EndColumn = s.position(cut.end)
	r.Line += firstLine - 1
	r.EndLine += firstLine - 1
	return r
}

func (s *source) position(offset int) (line, column int) {
	line, startsLine := slices.BinarySearch(s.lines, offset)
	if startsLine && s.at(offset-1) == '\n' {
		return line + 1, 1
	}
	before, _ := slices.BinarySearch(s.columnsOf(int32(line)), offset)
	return line, before + 1
}

// at returns the byte at i, and a line feed beyond either end.
func (s *source) at(i int) byte {
	if i < 0 || i >= len(s.data) {
		return '\n'
	}
	return s.data[i]
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isBreak(c byte) bool { return c == '\n' || c == '\r' }
func isSpace(c byte) bool { return isBlank(c) || isBreak(c) }

// skip returns the first offset from i whose byte does not match.
func (s *source) skip(i int, match func(byte) bool) int {
	for i < len(s.data) && match(s.data[i]) {
		i++
	}
	return i
}

// skipBack returns the start of the run of matching bytes that ends at i.
func (s *source) skipBack(i int, match func(byte) bool) int {
	for i > 0 && match(s.data[i-1]) {
		i--
	}
	return i
}

func inLine(c byte) bool { return !isBreak(c) }

func (s *source) lineStart(i int) int { return s.skipBack(i, inLine) }

// lineEnd returns the offset of the line's break, and nextLine the one after it.
func (s *source) lineEnd(i int) int { return s.skip(i, inLine) }

func (s *source) nextLine(i int) int {
	return min(s.skip(i, func(c byte) bool { return c != '\n' })+1, len(s.data))
}

// startsLine reports whether only indentation comes before i on its line.
func (s *source) startsLine(i int) bool { return isBreak(s.at(s.skipBack(i, isBlank) - 1)) }

// content returns where a node's own text starts, after its anchor and tag.
func (s *source) content(at diag.Position) int {
	i := s.offset(at)
	for s.at(i) == '&' || s.at(i) == '!' {
		i = s.skip(s.skip(i, func(c byte) bool { return !isSpace(c) }), isSpace)
		for s.at(i) == '#' {
			i = s.skip(s.lineEnd(i), isSpace)
		}
	}
	return i
}
