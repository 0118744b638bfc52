package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
)

// Ignore hides the findings that match all of its parts. An empty part matches any.
type Ignore struct {
	// Rules are rule ids, codes or aliases.
	Rules                 []string
	Files                 []source.Glob
	Fields                []FieldPattern
	Kind, Namespace, Name string
	Reason                string

	// These say where the entry is written.
	File         string
	Path         diag.Path
	Line, Column int
}

// IgnoreFields are the keys of an entry of spec.ignore.
var IgnoreFields = []string{"rules", "files", "fields", "kind", "namespace", "name", "reason"}

func (s *Settings) loadIgnore(list *tree.Node, at diag.Path, c Config) error {
	// Copies of the settings share the earlier entries.
	s.Ignore = slices.Clip(s.Ignore)
	return eachEntry(list, func(i int, item *tree.Node) error {
		entry, err := readIgnore(item, c)
		entry.Path = at.Index(i)
		s.Ignore = append(s.Ignore, entry)
		return err
	})
}

func readIgnore(item *tree.Node, c Config) (Ignore, error) {
	entry := Ignore{File: c.File}
	if c.Line > 0 {
		entry.Line, entry.Column = c.Line+int(item.Start.Line)-1, int(item.Start.Column)
	}
	texts := map[string]*string{"kind": &entry.Kind, "namespace": &entry.Namespace, "name": &entry.Name, "reason": &entry.Reason}
	err := eachField(item, "it", IgnoreFields, func(_ int, field *tree.Node) error {
		shape := Definition{Type: List}
		if texts[field.Key] != nil {
			shape.Type = Text
		}
		value, err := shape.read(field)
		switch value.Dir = c.Dir; {
		case err != nil || len(value.Items) == 0:
		case field.Key == "rules":
			entry.Rules = value.Items
		case field.Key == "files":
			entry.Files, err = value.globs()
		case field.Key == "fields":
			entry.Fields, err = parseFieldPatterns(value.Items)
		default:
			*texts[field.Key] = value.text()
		}
		return err
	})
	switch {
	case err != nil:
		return entry, err
	case entry.Rules == nil:
		return entry, errors.New("rules must name the rule ids or codes to hide")
	case entry.Reason == "":
		return entry, errors.New("reason must say why the findings do not matter")
	}
	return entry, nil
}

func (s *Settings) loadSeverity(byRule *tree.Node) error {
	if byRule.IsSet() && byRule.Kind() != tree.Map {
		return fmt.Errorf("%s where a map from rules to severities belongs", byRule.Kind())
	}
	earlier := s.Severity
	s.Severity = map[string]diag.Severity{}
	maps.Copy(s.Severity, earlier)
	for _, field := range byRule.Fields() {
		severity := diag.Severity(field.Text)
		if severity != diag.Error && severity != diag.Warning {
			return fmt.Errorf("%s: %w", field.Key, notOneOf(field.Text, []string{string(diag.Error), string(diag.Warning)}))
		}
		s.Severity[field.Key] = severity
	}
	return nil
}
