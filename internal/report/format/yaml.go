package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/knvet/knvet/internal/read/tree"
)

// yamlLines spells a JSON value with sorted keys. The lines are safe to print, and parse to the same value.
func yamlLines(value any) []string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	// The node has only valid text and known tags, and the writer cannot fail.
	_ = encoder.Encode(yamlNode(value))
	_ = encoder.Close()
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
	for i, line := range lines {
		// All that this escapes is within double quotes, where YAML reads the escapes back.
		lines[i] = sanitizeExcept(line, "\t")
	}
	return lines
}

func yamlNode(value any) *yaml.Node {
	switch value := value.(type) {
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Content = append(node.Content, yamlText(key), yamlNode(value[key]))
		}
		return node
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value {
			node.Content = append(node.Content, yamlNode(item))
		}
		return node
	case string:
		return yamlText(value)
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
	}
}

func yamlText(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(text, "\uFFFD")}
	if needsQuotes(node.Value) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func needsQuotes(text string) bool {
	if tree.IsBooleanWord(text) || text == "<<" || strings.TrimLeftFunc(text, unicode.IsSpace) != text {
		return true
	}
	for line := range strings.SplitSeq(text, "\n") {
		if sanitizeExcept(line, "\t") != line {
			return true
		}
	}
	return false
}
