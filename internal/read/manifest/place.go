package manifest

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/memo"
)

const (
	// excerptWidth is the most bytes of one line that an excerpt shows.
	excerptWidth = 160
	// A line past longestLine gets neither an excerpt nor an end, since each finding on it would read it all.
	longestLine = 1 << 16
)

// Place is a range of a file, within one line. Line is 0 if it is unknown.
type Place struct {
	diag.Range
	Excerpt *diag.Excerpt
}

// Locator finds places in one document. It is made only for documents with findings, and is safe for concurrent use.
type Locator struct {
	doc *Document
	// lineStarts holds the offset of each line, as the parser counts them, and
	// fileLines the number of that line in the file.
	lineStarts, fileLines []int
	secret, isJSON        bool
	// inputs marks the lines that give values to a render, from the first.
	inputs []bool
	// entries holds the answers of entry by row and column, since one long value may have many findings.
	entries memo.Map[[2]int, []byte]

	// mutex guards trees and index.
	mutex sync.Mutex
	trees map[*Object]*tree.Node
	index tree.Index
}

// Locator returns a Locator for the document.
func (d *Document) Locator() *Locator {
	l := &Locator{doc: d, lineStarts: []int{0}, fileLines: []int{d.Line}, trees: map[*Object]*tree.Node{}}
	if d.Line == 0 {
		return l
	}
	l.secret, l.inputs = d.MayHoldSecret(), secret.InputLines(d.Data)
	l.isJSON = tree.IsJSON(d.Data)
	line, isJSON := d.Line, l.isJSON
	for i, r := range string(d.Data) {
		if r == '\n' || r == '\r' && !isJSON && !bytes.HasPrefix(d.Data[i+1:], []byte("\n")) {
			line++
		} else if isJSON || r != '\u0085' && r != '\u2028' && r != '\u2029' {
			// YAML counts those three as line ends, and editors do not.
			continue
		}
		l.lineStarts, l.fileLines = append(l.lineStarts, i+utf8.RuneLen(r)), append(l.fileLines, line)
	}
	return l
}

// Tree is object.Tree, unpacked once.
func (l *Locator) Tree(object *Object) *tree.Node {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.trees[object] == nil {
		l.trees[object] = object.Tree()
	}
	return l.trees[object]
}

// Find returns the field at path or, if it is missing, its nearest parent.
func (l *Locator) Find(object *Object, path diag.Path) *tree.Node {
	node := l.Tree(object)
	for _, step := range path {
		child := l.child(node, step)
		if child == nil {
			break
		}
		node = child
	}
	return node
}

func (l *Locator) child(parent *tree.Node, step diag.Step) *tree.Node {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.index.Child(parent, step)
}

// Place turns a position in the document into one in its file.
func (l *Locator) Place(at diag.Position) Place {
	if l.doc.Line == 0 {
		return Place{}
	}
	row, column := l.rowAndColumn(at)
	place := Place{Range: diag.Range{Line: l.fileLines[row], Column: column}}
	if row == 0 {
		place.Column += l.doc.before
	}
	if len(l.line(row)) > longestLine {
		return place
	}
	if entry := l.entry(row, column); len(entry) > 0 {
		place.EndLine, place.EndColumn = place.Line, place.Column+utf8.RuneCount(entry)
	}
	if !l.secret {
		place.Excerpt = l.excerpt(row, column)
	}
	return place
}

// rowAndColumn returns the nearest line that the document has, from 0. With no column, its text starts the place.
func (l *Locator) rowAndColumn(at diag.Position) (row, column int) {
	row = min(max(int(at.Line), 1), len(l.lineStarts)) - 1
	for row > 0 && l.lineStarts[row] == len(l.doc.Data) {
		row--
	}
	if at.Column == 0 {
		text := l.line(row)
		return row, len(text) - len(bytes.TrimLeft(text, " ")) + 1
	}
	return row, int(at.Column)
}

// BareScalar returns the number or boolean that is written at a position, or nil.
func (l *Locator) BareScalar(at diag.Position) *tree.Node {
	row, column := l.rowAndColumn(at)
	if l.doc.Line == 0 || len(l.line(row)) > longestLine {
		return nil
	}
	node, _, _ := tree.Parse(l.entry(row, column), tree.YAML11)
	if fields := node.Fields(); len(fields) == 1 {
		node = &fields[0]
	}
	if !node.IsSet() || node.Kind() >= tree.String {
		return nil
	}
	return node
}

// entry returns what one line has of the field or item that starts at a column.
func (l *Locator) entry(row, column int) []byte {
	return l.entries.Get([2]int{row, column}, func() []byte {
		text := l.line(row)
		start := offsetOf(text, column)
		before := text[:start]
		opened := bytes.Count(before, []byte("{")) + bytes.Count(before, []byte("["))
		closed := bytes.Count(before, []byte("}")) + bytes.Count(before, []byte("]"))
		return firstEntry(text[start:], l.isJSON || opened > closed)
	})
}

// entryToken matches a quoted scalar, the start of a comment, or a mark of a flow collection.
var entryToken = regexp.MustCompile(`\B"(?:[^"\\]|\\.)*"|\B'[^']*'|\s#|[][{},]`)

// firstEntry cuts a text at a comment and, within a flow collection, where its first entry ends.
func firstEntry(text []byte, inFlow bool) []byte {
	for depth, done := 0, 0; ; {
		token := entryToken.FindIndex(text[done:])
		if token == nil {
			return text
		}
		start, last := done+token[0], text[done+token[1]-1]
		done += token[1]
		closes := last == '}' || last == ']'
		switch {
		case last == '#', inFlow && depth == 0 && (closes || last == ','):
			return bytes.TrimRight(text[:start], " \t")
		case last == '{' || last == '[':
			depth++
		case closes:
			depth--
		}
	}
}

func offsetOf(line []byte, column int) (offset int) {
	for ; column > 1 && offset < len(line); column-- {
		_, size := utf8.DecodeRune(line[offset:])
		offset += size
	}
	return offset
}

func (l *Locator) line(row int) []byte {
	end := len(l.doc.Data)
	if row+1 < len(l.lineStarts) {
		end = l.lineStarts[row+1]
	}
	return bytes.TrimRight(l.doc.Data[l.lineStarts[row]:end], " \t\r\n")
}

func (l *Locator) excerpt(row, column int) *diag.Excerpt {
	text := l.line(row)
	start := offsetOf(text, column)
	var lines []string
	if row > 0 && !l.isInput(row-1) {
		lines = append(lines, clip(l.line(row-1)))
	}
	before := string(text[:start])
	if len(before) > excerptWidth {
		before = "…" + strings.ToValidUTF8(before[len(before)-excerptWidth/4:], "")
	}
	shown := before + clip(text[start:])
	return &diag.Excerpt{Lines: append(lines, shown), Start: len(before), End: len(shown), IsInput: l.isInput(row)}
}

func (l *Locator) isInput(row int) bool {
	if l.inputs == nil {
		return false
	}
	// Other line ends than a line feed put the two counts apart.
	return len(l.lineStarts) > len(l.inputs)+1 || row < len(l.inputs) && l.inputs[row]
}

func clip(text []byte) string {
	if len(text) <= excerptWidth {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:excerptWidth]), "") + "…"
}

// MayHoldSecret reports whether no text of the document may be shown.
func (d *Document) MayHoldSecret() bool {
	return d.concealed || secret.InText(d.Data) || d.MayContinueSecret()
}

// MayContinueSecret reports whether the document may be the rest of a Secret that a stray --- has cut.
func (d *Document) MayContinueSecret() bool {
	return d.siblings != nil && d.siblings.haveSecretBefore(d.Index) && secret.IsFragment(d.Data)
}

// siblings are the documents of one file. They are searched only for a finding.
type siblings struct {
	texts       [][]byte
	searching   sync.Once
	firstSecret int
}

func (s *siblings) haveSecretBefore(index int) bool {
	s.searching.Do(func() { s.firstSecret = slices.IndexFunc(s.texts, secret.MayStart) })
	return s.firstSecret >= 0 && s.firstSecret < index
}
