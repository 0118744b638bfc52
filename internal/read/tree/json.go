package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/knvet/knvet/internal/diag"
)

// ParseJSON is Parse for a document that must be JSON.
func ParseJSON(data []byte) (*Node, []Quirk, error) {
	if err := checkSize(data); err != nil {
		return nil, nil, err
	}
	r := jsonReader{data: data, decoder: json.NewDecoder(bytes.NewReader(data)), at: diag.Position{Line: 1, Column: 1}}
	if !json.Valid(data) {
		return nil, nil, r.syntaxError()
	}
	r.decoder.UseNumber()
	root := &Node{}
	if err := r.fill(root); err != nil {
		return nil, nil, err
	}
	root.Start = root.ValueStart
	return root, r.quirks, nil
}

type jsonReader struct {
	builder
	data    []byte
	decoder *json.Decoder
	// at is the position of offset.
	offset int
	at     diag.Position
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

// next returns the next token and where it starts.
func (r *jsonReader) next() (json.Token, diag.Position, error) {
	rest := bytes.TrimLeft(r.data[r.decoder.InputOffset():], " \t\r\n,:")
	token, err := r.decoder.Token()
	return token, r.advance(len(r.data) - len(rest)), err
}

func (r *jsonReader) fill(n *Node) error {
	if len(r.path) > MaxDepth {
		return errTooDeep
	}
	token, at, err := r.next()
	if err != nil {
		return err
	}
	n.ValueStart = at
	switch token := token.(type) {
	case json.Delim:
		return r.fillCollection(n, token == '{')
	case string:
		n.kind, n.Text = String, token
	case json.Number:
		n.kind, n.Text, n.Bare = numberKind(token.String()), token.String(), true
		if n.kind == Absent {
			return &SyntaxError{at, "a number is too large"}
		}
	case bool:
		n.kind, n.Text, n.Bare = Bool, strconv.FormatBool(token), true
	default:
		n.kind, n.Text, n.Bare = Null, "null", true
	}
	return nil
}

func (r *jsonReader) fillCollection(n *Node, isMap bool) error {
	var children fieldSet
	n.kind = List
	if isMap {
		n.kind = Map
	}
	for r.decoder.More() {
		child, step, err := r.newChild(&children, isMap)
		if err != nil {
			return err
		}
		r.path = append(r.path, step)
		if err := r.fill(child); err != nil {
			return err
		}
		r.path = r.path[:len(r.path)-1]
		if !isMap {
			child.Start = child.ValueStart
		}
	}
	n.Children = children.fields
	_, _, err := r.next()
	return err
}

func (r *jsonReader) newChild(children *fieldSet, isMap bool) (*Node, diag.Step, error) {
	if !isMap {
		i := len(children.fields)
		children.fields = append(children.fields, Node{})
		return &children.fields[i], diag.Step{Index: i, InList: true}, nil
	}
	token, at, err := r.next()
	key, _ := token.(string)
	child, repeated := children.put(key)
	child.Start = at
	if repeated {
		r.note(RepeatedKey, at, key)
	}
	return child, diag.Step{Key: key}, err
}
