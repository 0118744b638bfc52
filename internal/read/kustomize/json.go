package kustomize

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// encode returns what the resource's MarshalJSON does. That prints YAML and parses it again,
// which takes longer than the rest of a build, so it gets only what may not survive the trip unchanged.
func encode(r *resource.Resource) ([]byte, error) {
	var e encoder
	if e.value(r.YNode(), false) {
		return e.data, nil
	}
	return r.MarshalJSON()
}

// encoder's methods return false for a node that they cannot vouch for.
type encoder struct {
	data []byte
	// keys is a stack of the fields of the maps that are being written.
	keys []field
}

type field struct {
	key   string
	value *yaml.Node
}

func (e *encoder) value(node *yaml.Node, inFlow bool) bool {
	inFlow = inFlow || node.Style&yaml.FlowStyle != 0
	switch {
	case node.Kind == yaml.ScalarNode:
		return e.scalar(node, inFlow)
	case node.Kind == yaml.MappingNode && (node.Tag == "" || node.Tag == yaml.NodeTagMap):
		return e.mapping(node, inFlow)
	case node.Kind != yaml.SequenceNode || node.Tag != "" && node.Tag != yaml.NodeTagSeq:
		return false
	}
	e.data = append(e.data, '[')
	for i, item := range node.Content {
		if i > 0 {
			e.data = append(e.data, ',')
		}
		if !e.value(item, inFlow) {
			return false
		}
	}
	e.data = append(e.data, ']')
	return true
}

func (e *encoder) mapping(node *yaml.Node, inFlow bool) bool {
	start := len(e.keys)
	for i := 1; i < len(node.Content); i += 2 {
		key := node.Content[i-1]
		if key.Kind != yaml.ScalarNode || tagOf(key) != yaml.NodeTagString || key.Value == "<<" || strings.Contains(key.Value, "\n") {
			return false
		}
		e.keys = append(e.keys, field{key.Value, node.Content[i]})
	}
	fields := e.keys[start:]
	slices.SortFunc(fields, func(a, b field) int { return strings.Compare(a.key, b.key) })
	e.data = append(e.data, '{')
	for i, f := range fields {
		if i > 0 {
			e.data = append(e.data, ',')
		}
		if i > 0 && fields[i-1].key == f.key || !e.text(f.key) {
			return false
		}
		if e.data = append(e.data, ':'); !e.value(f.value, inFlow) {
			return false
		}
	}
	e.data, e.keys = append(e.data, '}'), e.keys[:start]
	return true
}

func tagOf(node *yaml.Node) string {
	if node.Tag == "" {
		return node.ShortTag()
	}
	return node.Tag
}

func (e *encoder) scalar(node *yaml.Node, inFlow bool) bool {
	tag, text := tagOf(node), node.Value
	switch {
	case tag == yaml.NodeTagString && strings.Contains(text, "\n") && strings.ContainsRune(" \t\n", rune(text[0])):
		// How such a block is printed depends on what it stands in.
		return false
	case tag == yaml.NodeTagString && (node.Style&yaml.FoldedStyle == 0 || !strings.Contains(strings.TrimSuffix(text, "\n"), "\n")):
		return e.text(text)
	case node.Style != 0:
	case tag == yaml.NodeTagBool && (text == "true" || text == "false"), tag == yaml.NodeTagInt && isDecimal(text):
		e.data = append(e.data, text...)
		return true
	case tag == yaml.NodeTagNull && (text == "null" || text == "~" || text == "" && !inFlow):
		e.data = append(e.data, "null"...)
		return true
	}
	if inFlow {
		return false
	}
	alone, err := yaml.NewRNode(&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}).MarshalJSON()
	e.data = append(e.data, bytes.TrimSuffix(bytes.TrimPrefix(alone, []byte("[")), []byte("]"))...)
	return err == nil
}

func isDecimal(text string) bool {
	number, err := strconv.ParseInt(text, 10, 64)
	return err == nil && strconv.FormatInt(number, 10) == text
}

// text leaves control characters, and the line ends that only YAML knows, to the library.
func (e *encoder) text(text string) bool {
	e.data = append(e.data, '"')
	start := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(text[i:])
			if size == 1 || r == '\u0085' || r == '\u2028' || r == '\u2029' {
				return false
			}
			i += size - 1
		case c < ' ' || c == '"' || c == '\\':
			escape := strings.IndexByte("\"\\\n\t", c)
			if escape < 0 {
				return false
			}
			e.data, start = append(append(e.data, text[start:i]...), '\\', `"\nt`[escape]), i+1
		}
	}
	e.data = append(append(e.data, text[start:]...), '"')
	return true
}
