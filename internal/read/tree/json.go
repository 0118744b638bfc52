package tree

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/knvet/knvet/internal/diag"
)

// ParseJSON is Parse for a document that must be JSON.
func ParseJSON(data []byte) (*Node, []YAMLAmbiguity, error) {
	if !json.Valid(data) {
		return nil, nil, cmp.Or(checkSize(data), newJSONReader(data).syntaxError())
	}
	return parseValidJSON(data)
}

func parseValidJSON(data []byte) (*Node, []YAMLAmbiguity, error) {
	if err := checkSize(data); err != nil {
		return nil, nil, err
	}
	r := newJSONReader(data)
	root := &Node{}
	if err := r.fill(root); err != nil {
		return nil, nil, err
	}
	root.Start = root.ValueStart
	return root, r.ambiguities, nil
}

// jsonReader reads JSON that is known to be valid, and so need only tell where each value ends.
// That is several times quicker than json.Decoder's tokens.
type jsonReader struct {
	builder
	data []byte
	// at is the position of offset.
	offset int
	at     diag.Position
	// spare holds a slice for each depth, in which children gather until their number is known.
	spare [][]Node
}

func newJSONReader(data []byte) *jsonReader {
	return &jsonReader{data: data, at: diag.Position{Line: 1, Column: 1}}
}

func (r *jsonReader) advance(offset int) diag.Position {
	for _, c := range r.data[r.offset:offset] {
		if c == '\n' {
			r.at = diag.Position{Line: r.at.Line + 1, Column: 1}
		} else if utf8.RuneStart(c) {
			r.at.Column++
		}
	}
	r.offset = offset
	return r.at
}

func (r *jsonReader) syntaxError() error {
	var cause *json.SyntaxError
	if err := json.Unmarshal(r.data, new(json.RawMessage)); !errors.As(err, &cause) {
		return &SyntaxError{Problem: "not valid JSON"}
	}
	problem := cause.Error()
	if strings.Contains(problem, "exceeded max depth") {
		return errTooDeep
	}
	if _, where, quotes := strings.Cut(problem, "' "); quotes {
		problem = "unexpected character " + strings.TrimLeft(where, "' ")
	}
	return &SyntaxError{r.advance(max(int(cause.Offset)-1, 0)), "not valid JSON: " + problem}
}

// peek moves to the next value or closing bracket, and returns its first byte.
func (r *jsonReader) peek() byte {
	for {
		switch c := r.data[r.offset]; c {
		case ' ', '\t', '\r', '\n', ',', ':':
			r.advance(r.offset + 1)
		default:
			return c
		}
	}
}

func (r *jsonReader) readString() string {
	start, end, escaped := r.offset, r.offset+1, false
	for ; r.data[end] != '"'; end++ {
		if r.data[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	r.advance(end + 1)
	if content := r.data[start+1 : end]; !escaped && utf8.Valid(content) {
		return string(content)
	}
	var decoded string
	_ = json.Unmarshal(r.data[start:end+1], &decoded)
	return decoded
}

func (r *jsonReader) fill(n *Node) error {
	if len(r.path) > MaxDepth {
		return errTooDeep
	}
	first := r.peek()
	n.ValueStart = r.at
	switch first {
	case '{', '[':
		return r.fillCollection(n, first == '{')
	case '"':
		n.kind, n.Text = String, r.readString()
		return nil
	}
	word := r.data[r.offset:]
	if end := bytes.IndexAny(word, ",]} \t\r\n"); end >= 0 {
		word = word[:end]
	}
	r.advance(r.offset + len(word))
	n.Text, n.Bare = string(word), true
	switch first {
	case 't', 'f':
		n.kind = Bool
	case 'n':
		n.kind = Null
	default:
		if n.kind = numberKind(n.Text); n.kind == Absent {
			return &SyntaxError{n.ValueStart, "a number is too large"}
		}
	}
	return nil
}

func (r *jsonReader) fillCollection(n *Node, isMap bool) error {
	n.kind = List
	if isMap {
		n.kind = Map
	}
	depth := len(r.path)
	if depth == len(r.spare) {
		r.spare = append(r.spare, nil)
	}
	children := fieldSet{fields: r.spare[depth][:0]}
	for r.advance(r.offset + 1); r.peek() != '}' && r.peek() != ']'; {
		child, step := r.newChild(&children, isMap)
		r.path = append(r.path, step)
		if err := r.fill(child); err != nil {
			return err
		}
		r.path = r.path[:depth]
	}
	r.advance(r.offset + 1)
	n.Children, r.spare[depth] = append([]Node(nil), children.fields...), children.fields
	return nil
}

func (r *jsonReader) newChild(children *fieldSet, isMap bool) (*Node, diag.Step) {
	at := r.at
	if !isMap {
		i := len(children.fields)
		children.fields = append(children.fields, Node{Start: at})
		return &children.fields[i], diag.Step{Index: i, InList: true}
	}
	key := r.readString()
	child, repeated := children.put(key)
	if child.Start = at; repeated {
		r.note(RepeatedKey, at, key)
	}
	return child, diag.Step{Key: key}
}
