package resourcelist

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"strings"
	"unicode"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"
	"go.yaml.in/yaml/v3"

	"github.com/knvet/knvet/internal/read/tree"
)

// Write echoes the list with results added to those that it came with.
func (l *List) Write(w io.Writer, results sdk.Results) error {
	if len(results) == 0 {
		_, err := w.Write(l.data)
		return err
	}
	switch all := l.withEarlier(results); {
	case l.members != nil:
		return l.writeJSON(w, all)
	case l.sections != nil:
		earlier := l.sections["results"]
		if _, err := io.Copy(w, io.MultiReader(bytes.NewReader(l.data[:earlier.start]), bytes.NewReader(l.data[earlier.end:]))); err != nil {
			return err
		}
		return encode(w, map[string]any{"results": all})
	default:
		return l.writeWhole(w, all)
	}
}

// WriteInstead writes the results with other items than those that came.
func (l *List) WriteInstead(w io.Writer, items []any, results sdk.Results) error {
	return encode(w, struct {
		APIVersion string `yaml:"apiVersion"`
		Kind       string
		Items      []any
		Results    []any `yaml:",omitempty"`
	}{APIVersion, Kind, items, l.withEarlier(results)})
}

func (l *List) withEarlier(results sdk.Results) []any {
	earlier := l.envelope.Get("results")
	if earlier.Kind() == tree.Map {
		// Older libraries wrap the list in a map with a name.
		earlier = earlier.Get("items")
	}
	var all []any
	for _, result := range earlier.Items() {
		all = append(all, result.Plain())
	}
	for _, result := range results {
		all = append(all, result)
	}
	return all
}

func (l *List) writeJSON(w io.Writer, results []any) (err error) {
	members := maps.Clone(l.members)
	if members["results"], err = json.Marshal(results); err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(members)
}

// writeWhole encodes the parsed list again, which keeps order, comments and anchors but not layout.
func (l *List) writeWhole(w io.Writer, results []any) error {
	var list yaml.Node
	if err := list.Encode(results); err != nil {
		return err
	}
	if i := indexOfValue(l.whole, "results"); i >= 0 {
		l.whole.Content[i] = &list
	} else {
		l.whole.Content = append(l.whole.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "results"}, &list)
	}
	restoreAnchors(l.whole, map[*yaml.Node]bool{})
	spellOutNulls(l.whole, false)
	restyleBlocks(l.whole)
	return encode(w, l.whole)
}

// restoreAnchors puts an anchor that stood among the earlier results in the place of its first alias.
func restoreAnchors(node *yaml.Node, written map[*yaml.Node]bool) {
	if node.Anchor != "" {
		written[node] = true
	}
	for i, child := range node.Content {
		if child.Alias != nil && !written[child.Alias] {
			node.Content[i] = child.Alias
		}
		restoreAnchors(node.Content[i], written)
	}
}

// spellOutNulls keeps the encoder from writing an empty value in flow style as an empty string.
func spellOutNulls(node *yaml.Node, inFlow bool) {
	if inFlow && node.Tag == "!!null" && node.Value == "" {
		node.Value = "null"
	}
	for _, child := range node.Content {
		spellOutNulls(child, inFlow || node.Style&yaml.FlowStyle != 0)
	}
}

// restyleBlocks avoids the block scalars whose value the encoder would change: a
// folded one, and one that starts with white space.
func restyleBlocks(node *yaml.Node) {
	const blocks = yaml.FoldedStyle | yaml.LiteralStyle
	switch {
	case node.Kind != yaml.ScalarNode || node.Style&blocks == 0 && !strings.Contains(node.Value, "\n"):
	case node.Style&blocks == 0 || strings.TrimLeftFunc(node.Value, unicode.IsSpace) != node.Value:
		node.Style = node.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	default:
		node.Style = node.Style&yaml.TaggedStyle | yaml.LiteralStyle
	}
	for _, child := range node.Content {
		restyleBlocks(child)
	}
}

func encode(w io.Writer, value any) error {
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return encoder.Close()
}
