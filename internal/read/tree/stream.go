package tree

import (
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
)

const (
	separator = "---\n"
	// maxShared is the size past which a document gains little from sharing a decoder.
	maxShared = 16 << 10
)

// ParseTogether is ParseYAML for several documents with one decoder, whose setup is a third of the
// cost of a small one. Its result is nil for each that has to be parsed alone, as one with an error does.
func ParseTogether(documents [][]byte) []*yaml.Node {
	var (
		stream  []io.Reader
		members []int
	)
	for i, data := range documents {
		separated := bytes.HasPrefix(data, []byte(separator))
		// A separator with a comment or a carriage return would count as a second document, and spoil the batch.
		if !isSelfContained(data) || !separated && bytes.HasPrefix(data, []byte("---")) {
			continue
		}
		if !separated {
			stream = append(stream, bytes.NewReader([]byte(separator)))
		}
		stream, members = append(stream, bytes.NewReader(data)), append(members, i)
	}
	roots := make([]*yaml.Node, len(documents))
	if len(members) < 2 {
		return roots
	}
	decoder := yaml.NewDecoder(io.MultiReader(stream...))
	for _, i := range members {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return make([]*yaml.Node, len(documents))
		}
		above := document.Line
		if bytes.HasPrefix(documents[i], []byte(separator)) {
			above--
		}
		if root := document.Content[0]; root.Kind != yaml.ScalarNode {
			moveUp(root, above)
			roots[i] = root
		}
	}
	if !errors.Is(decoder.Decode(&yaml.Node{}), io.EOF) {
		// One of them held two documents.
		clear(roots)
	}
	return roots
}

// isSelfContained reports whether a document reads the same beside others: it has no
// anchor, directive, end marker or byte-order mark, and its last line is ended.
func isSelfContained(data []byte) bool {
	has := func(text string) bool { return bytes.Contains(data, []byte(text)) }
	return len(data) <= maxShared && bytes.HasSuffix(data, []byte("\n")) && !has("&") && !has("%") && !has("...") &&
		!has("\xef") && !has("\xff") && !IsJSON(data)
}

func moveUp(node *yaml.Node, lines int) {
	node.Line -= lines
	for _, child := range node.Content {
		moveUp(child, lines)
	}
}
