// Package resourcelist reads and writes the envelope of the KRM function
// protocol. It cuts the items apart so that they can be parsed in parallel,
// and writes them back as the bytes that came.
package resourcelist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// The envelope's type.
const (
	APIVersion = "config.kubernetes.io/v1"
	Kind       = "ResourceList"
)

// List is a ResourceList.
type List struct {
	// Items are not yet parsed.
	Items []*manifest.Document
	// Config is the functionConfig, or nil.
	Config *tree.Node

	data     []byte
	envelope *tree.Node
	// At most one of these is set, by the way the list was taken apart.
	sections map[string]span
	members  map[string]json.RawMessage
	whole    *yaml.Node
}

// Parse takes a ResourceList apart.
func Parse(data []byte) (*List, error) {
	l := &List{data: data}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("stdin is empty")
	}
	if tree.IsJSON(data) {
		return l, l.cutJSON()
	}
	if l.cutYAML() {
		return l, l.checkEnvelope()
	}
	return l, l.ParseWhole()
}

// Miscut reports whether an item failed to parse by itself, as one does whose
// alias names an anchor in another. ParseWhole then has the last word.
func (l *List) Miscut(parsed []*manifest.Document) bool {
	return l.sections != nil && slices.ContainsFunc(parsed, func(item *manifest.Document) bool {
		return len(item.Defects) > 0 && item.Defects[0].Cause == manifest.Unparsable
	})
}

// ParseWhole takes the list apart by parsing all of it at once. If that fails, the list can still be written.
func (l *List) ParseWhole() error {
	whole := List{data: l.data}
	if err := whole.parseWhole(); err != nil {
		return err
	}
	*l = whole
	return nil
}

func (l *List) parseWhole() (err error) {
	for _, document := range (&manifest.File{Data: l.data}).Documents() {
		root, err := tree.ParseYAML(document.Data)
		switch {
		case err != nil:
			return fmt.Errorf("stdin does not parse: %w", err)
		case root == nil || root.Tag == "!!null":
		case l.whole != nil:
			return errors.New("stdin holds more than one YAML document")
		default:
			l.whole = root
		}
	}
	if l.whole == nil || l.whole.Kind != yaml.MappingNode {
		return errors.New("stdin is not a YAML or JSON map")
	}
	envelope := *l.whole
	if i := indexOfValue(l.whole, "items"); i >= 0 && l.whole.Content[i].Kind == yaml.SequenceNode {
		for _, item := range l.whole.Content[i].Content {
			l.add(manifest.Document{Node: item})
		}
		envelope.Content = slices.Clone(envelope.Content)
		envelope.Content[i] = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	}
	var ambiguities []tree.YAMLAmbiguity
	if l.envelope, ambiguities, err = tree.FromYAML(&envelope, tree.YAML12); err != nil {
		return fmt.Errorf("stdin does not parse: %w", err)
	}
	for _, ambiguity := range ambiguities {
		if ambiguity.Kind == tree.RepeatedKey && len(ambiguity.Path) == 1 {
			return fmt.Errorf("stdin has %s twice", ambiguity.Path)
		}
	}
	return l.checkEnvelope()
}

func (l *List) cutJSON() (err error) {
	if err := json.Unmarshal(l.data, &l.members); err != nil {
		return err
	}
	envelope := map[string]json.RawMessage{}
	for key, value := range l.members {
		if key != "items" || value[0] != '[' {
			envelope[key] = value
		} else if err := l.addJSONItems(value); err != nil {
			return err
		}
	}
	if l.envelope, err = tree.From(envelope); err != nil {
		return err
	}
	return l.checkEnvelope()
}

func (l *List) addJSONItems(array []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(array))
	_, err := decoder.Token()
	for err == nil && decoder.More() && len(l.Items) <= manifest.MaxDocuments {
		var item json.RawMessage
		err = decoder.Decode(&item)
		l.add(manifest.Document{Data: item})
	}
	return err
}

// unplaced stands for the file of an item whose host names none.
var unplaced = &manifest.File{Explicit: true}

// Item returns the document for an item, given as its bytes or its node.
func Item(index int, content manifest.Document) *manifest.Document {
	content.File, content.Index, content.FromHost = unplaced, index, true
	return &content
}

func (l *List) add(content manifest.Document) { l.Items = append(l.Items, Item(len(l.Items), content)) }

func (l *List) checkEnvelope() error {
	l.Config = l.envelope.Get("functionConfig")
	switch version, kind := l.envelope.Get("apiVersion").Str(), l.envelope.Get("kind").Str(); {
	case kind != Kind:
		return fmt.Errorf("stdin is of kind %q, not a %s", kind, Kind)
	case version != APIVersion && version != APIVersion+"alpha1":
		return fmt.Errorf("the %s has apiVersion %q, not %s", Kind, version, APIVersion)
	case len(l.Items) > manifest.MaxDocuments:
		return manifest.ErrTooMany
	case l.envelope.Get("items").IsSet():
		return fmt.Errorf("the items of the %s are %s, not a list", Kind, l.envelope.Get("items").Kind())
	}
	return nil
}

// indexOfValue returns where in a mapping's content the key's value is, or -1.
func indexOfValue(mapping *yaml.Node, key string) int {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i + 1
		}
	}
	return -1
}
