package tree

import (
	"encoding/base64"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/knvet/knvet/internal/diag"
)

// Dialect decides what a bare scalar means.
type Dialect uint8

const (
	// YAML11 is read by kubectl, Config Sync and the API server: yes, on and NO are booleans.
	YAML11 Dialect = iota
	// YAML12 is read by kpt: those words are strings.
	YAML12
)

// YAMLAmbiguity is a spelling that appliers read differently.
type YAMLAmbiguity struct {
	Kind AmbiguityKind
	Path diag.Path
	At   diag.Position
}

// AmbiguityKind says which spelling.
type AmbiguityKind uint8

const (
	// RepeatedKey is a key that a later one replaces. At is the later one.
	RepeatedKey AmbiguityKind = iota + 1
	// BooleanWord is a bare yes, on, NO or the like.
	BooleanWord
	// BareDate is an unquoted date, which the tree holds as a string.
	BareDate
	// NonStringKey is a number or boolean used as a key.
	NonStringKey
)

// FromYAML converts a node that is already parsed.
func FromYAML(source *yaml.Node, dialect Dialect) (*Node, []YAMLAmbiguity, error) {
	b := builder{dialect: dialect, path: make(diag.Path, 0, 16)}
	root := &Node{Start: positionOf(source)}
	if err := b.fill(root, source); err != nil {
		return nil, nil, err
	}
	return root, b.ambiguities, nil
}

type builder struct {
	dialect     Dialect
	path        diag.Path
	ambiguities []YAMLAmbiguity
	// expanding holds the anchors whose aliases are being expanded.
	expanding              []*yaml.Node
	aliasNodes, aliasBytes int
}

func positionOf(source *yaml.Node) diag.Position {
	return diag.Position{Line: int32(source.Line), Column: int32(source.Column)}
}

func (b *builder) note(kind AmbiguityKind, at diag.Position, keys ...string) {
	b.ambiguities = append(b.ambiguities, YAMLAmbiguity{Kind: kind, Path: b.path.Key(keys...), At: at})
}

func (b *builder) fill(n *Node, source *yaml.Node) error {
	if len(b.path)+len(b.expanding) > MaxDepth {
		return errTooDeep
	}
	if len(b.expanding) > 0 {
		b.aliasNodes++
		b.aliasBytes += len(source.Value)
		if b.aliasNodes > MaxAliasNodes || b.aliasBytes > MaxAliasBytes {
			return errTooManyAliases
		}
	}
	n.ValueStart = positionOf(source)
	switch source.Kind {
	case yaml.AliasNode:
		return b.fillAlias(n, source)
	case yaml.MappingNode:
		return b.fillMap(n, source)
	case yaml.SequenceNode:
		return b.fillList(n, source)
	default:
		return b.fillScalar(n, source)
	}
}

func (b *builder) fillAlias(n *Node, source *yaml.Node) error {
	if slices.Contains(b.expanding, source.Alias) {
		return &SyntaxError{positionOf(source), AliasCycle}
	}
	b.expanding = append(b.expanding, source.Alias)
	err := b.fill(n, source.Alias)
	b.expanding = b.expanding[:len(b.expanding)-1]
	n.ValueStart = positionOf(source)
	return err
}

func (b *builder) fillScalar(n *Node, source *yaml.Node) error {
	n.Text, n.kind = source.Value, String
	n.Bare = source.Style == 0 && source.Anchor == "" && len(b.expanding) == 0
	switch source.ShortTag() {
	case "!!str":
		if source.Style == 0 && IsBooleanWord(n.Text) {
			b.note(BooleanWord, n.ValueStart)
			if b.dialect == YAML11 {
				n.kind = Bool
			}
		}
	case "!!null":
		n.kind = Null
	case "!!bool":
		n.kind = Bool
	case "!!int", "!!float":
		if n.kind = numberKind(n.Text); n.kind == Absent {
			return &SyntaxError{n.ValueStart, "a value is read as a number that JSON cannot hold"}
		}
	case "!!timestamp":
		b.note(BareDate, n.ValueStart)
	case "!!binary":
		decoded, err := base64.StdEncoding.DecodeString(n.Text)
		if err != nil {
			return &SyntaxError{n.ValueStart, "a !!binary value is not base64"}
		}
		n.Text = string(decoded)
	}
	return nil
}

func (b *builder) fillList(n *Node, source *yaml.Node) error {
	n.kind, n.Children = List, make([]Node, len(source.Content))
	for i, item := range source.Content {
		n.Children[i].Start = positionOf(item)
		if err := b.fillChild(&n.Children[i], item, diag.Step{Index: i, InList: true}); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) fillChild(child *Node, source *yaml.Node, step diag.Step) error {
	b.path = append(b.path, step)
	err := b.fill(child, source)
	b.path = b.path[:len(b.path)-1]
	return err
}

func (b *builder) fillMap(n *Node, source *yaml.Node) error {
	fields := fieldSet{fields: make([]Node, 0, len(source.Content)/2)}
	var merged []Node
	for i := 0; i+1 < len(source.Content); i += 2 {
		key, value := source.Content[i], source.Content[i+1]
		if key.Tag == "!!merge" {
			inherited, err := b.mergedFields(value)
			if err != nil {
				return err
			}
			merged = append(merged, inherited...)
			continue
		}
		name, err := b.keyName(key)
		if err != nil {
			return err
		}
		field, repeated := fields.put(name)
		field.Start = positionOf(key)
		if repeated {
			b.note(RepeatedKey, field.Start, name)
		}
		if err := b.fillChild(field, value, diag.Step{Key: name}); err != nil {
			return err
		}
	}
	for _, inherited := range merged {
		if fields.find(inherited.Key) < 0 {
			field, _ := fields.put(inherited.Key)
			*field = inherited
		}
	}
	n.kind, n.Children = Map, fields.fields
	return nil
}

func (b *builder) keyName(source *yaml.Node) (string, error) {
	if source.Kind == yaml.ScalarNode && source.Tag == "!!str" && !IsBooleanWord(source.Value) && len(b.expanding) == 0 {
		return source.Value, nil
	}
	var key Node
	if err := b.fill(&key, source); err != nil {
		return "", err
	}
	if key.kind == Null || key.kind >= List {
		return "", &SyntaxError{positionOf(source), "a key is " + key.kind.String() + ", not text"}
	}
	name := key.keyText()
	if key.kind != String {
		b.note(NonStringKey, positionOf(source), name)
	}
	return name, nil
}

// mergedFields returns what a << key brings in, strongest first.
func (b *builder) mergedFields(source *yaml.Node) ([]Node, error) {
	var value Node
	if err := b.fill(&value, source); err != nil {
		return nil, err
	}
	maps := []Node{value}
	if value.kind == List {
		maps = value.Children
	}
	var fields []Node
	for _, m := range maps {
		if m.kind != Map {
			return nil, &SyntaxError{positionOf(source), "<< takes a map or a list of maps"}
		}
		fields = append(fields, m.Children...)
	}
	return fields, nil
}
