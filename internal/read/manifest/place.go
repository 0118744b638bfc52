package manifest

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
)

// excerptWidth is the most bytes of one line that an excerpt shows.
const excerptWidth = 160

// Place is a position in a file. Line is 0 if it is unknown.
type Place struct {
	Line, Column int
	Excerpt      *diag.Excerpt
}

// Locator finds places in one document. It is made only for documents with findings.
type Locator struct {
	doc *Document
	// lineStarts holds the offset of each line, as the parser counts them, and
	// fileLines the number of that line in the file.
	lineStarts, fileLines []int
	secret                bool
	trees                 map[*Object]*tree.Node
	index                 tree.Index
}

// Locator returns a Locator for the document.
func (d *Document) Locator() *Locator {
	l := &Locator{doc: d, lineStarts: []int{0}, fileLines: []int{d.Line}, trees: map[*Object]*tree.Node{}}
	if d.Line == 0 {
		return l
	}
	l.secret = d.MayHoldSecret()
	line, isJSON := d.Line, tree.IsJSON(d.Data)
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
	if l.trees[object] == nil {
		l.trees[object] = object.Tree()
	}
	return l.trees[object]
}

// Find returns the field at path or, if it is missing, its nearest parent.
func (l *Locator) Find(object *Object, path diag.Path) *tree.Node {
	node := l.Tree(object)
	for _, step := range path {
		child := l.index.Child(node, step)
		if child == nil {
			break
		}
		node = child
	}
	return node
}

// Place turns a position in the document into one in its file.
func (l *Locator) Place(at diag.Position) Place {
	if l.doc.Line == 0 {
		return Place{}
	}
	row := min(max(int(at.Line), 1), len(l.lineStarts)) - 1
	for row > 0 && l.lineStarts[row] == len(l.doc.Data) {
		row--
	}
	text := l.line(row)
	column := int(at.Column)
	if column == 0 {
		column = len(text) - len(bytes.TrimLeft(text, " ")) + 1
	}
	place := Place{Line: l.fileLines[row], Column: column}
	if row == 0 {
		place.Column += l.doc.before
	}
	if !l.secret && len(text) <= 1<<16 {
		place.Excerpt = l.excerpt(row, column)
	}
	return place
}

func (l *Locator) line(row int) []byte {
	end := len(l.doc.Data)
	if row+1 < len(l.lineStarts) {
		end = l.lineStarts[row+1]
	}
	return bytes.TrimRight(l.doc.Data[l.lineStarts[row]:end], " \t\r\n")
}

func (l *Locator) excerpt(row, column int) *diag.Excerpt {
	text, start := l.line(row), 0
	for ; column > 1 && start < len(text); column-- {
		_, size := utf8.DecodeRune(text[start:])
		start += size
	}
	var lines []string
	if row > 0 {
		lines = append(lines, clip(l.line(row-1)))
	}
	before := string(text[:start])
	if len(before) > excerptWidth {
		before = "…" + strings.ToValidUTF8(before[len(before)-excerptWidth/4:], "")
	}
	shown := before + clip(text[start:])
	return &diag.Excerpt{Lines: append(lines, shown), Start: len(before), End: len(shown)}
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
func (d *Document) MayContinueSecret() bool { return d.afterSecret && secret.IsFragment(d.Data) }
