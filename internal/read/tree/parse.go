package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
)

// Parse reads one YAML or JSON document. An empty one gives a nil node. The
// error is a *SyntaxError or a LimitError.
func Parse(data []byte, dialect Dialect) (*Node, []YAMLAmbiguity, error) {
	// JSON has escapes that the YAML parser refuses.
	if IsJSON(data) {
		return parseValidJSON(data)
	}
	root, err := ParseYAML(data)
	if root == nil {
		return nil, nil, err
	}
	return FromYAML(root, dialect)
}

// ParseItem is Parse for the text of one item of a YAML list, dash included.
func ParseItem(data []byte, dialect Dialect) (*Node, []YAMLAmbiguity, error) {
	list, err := ParseYAML(data)
	if err != nil {
		return nil, nil, err
	}
	if list == nil || list.Kind != yaml.SequenceNode || len(list.Content) != 1 {
		return nil, nil, &SyntaxError{Problem: "not one item of a list"}
	}
	return FromYAML(list.Content[0], dialect)
}

// IsJSON reports whether the document is a JSON object.
func IsJSON(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) && json.Valid(data)
}

// ParseYAML returns the YAML library's own node for a document, or nil for an empty one.
func ParseYAML(data []byte) (*yaml.Node, error) {
	if err := checkSize(data); err != nil {
		return nil, err
	}
	root, err := decode(data)
	if err != nil {
		return nil, explain(data, err)
	}
	return root, nil
}

// decode is yaml.Unmarshal, except that it notices text after the document.
func decode(data []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var document, next yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&next); !errors.Is(err, io.EOF) {
		return nil, errors.New(TextAfterEnd)
	}
	return document.Content[0], nil
}
