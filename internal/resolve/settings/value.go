package settings

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/support/nearest"
)

// Value is what a user wrote for one setting.
type Value struct {
	// Items holds a list's entries, or the one value of any other type.
	Items []string
	// Dir is where relative paths start. It is empty for the working directory.
	Dir string
}

// Parse reads a value as flags and ConfigMaps spell it.
func (d Definition) Parse(text string) Value {
	if d.Type == List {
		return Value{Items: SplitList(text)}
	}
	if text = strings.TrimSpace(text); text == "" {
		return Value{}
	}
	return Value{Items: []string{text}}
}

// Apply checks the value and stores it. An empty value leaves the setting as it is.
func (d Definition) Apply(s *Settings, v Value) error {
	if len(v.Items) == 0 {
		return nil
	}
	for _, item := range v.Items {
		if d.Choices != nil && !slices.Contains(d.Choices, item) {
			return notOneOf(item, d.Choices)
		}
	}
	return d.set(s, v)
}

// Validate refuses settings that contradict each other.
func (s Settings) Validate() error {
	if s.SourceFormat == Hierarchy && s.Namespace != "" {
		return errors.New("source-format hierarchy does not go with namespace: a RepoSync's source is always unstructured")
	}
	return nil
}

// SplitList cuts a comma-separated list, dropping blanks. Commas in a glob's braces stay.
func SplitList(text string) []string {
	var items []string
	depth := 0
	for _, item := range strings.FieldsFunc(text, func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return r == ',' && depth <= 0
	}) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (v Value) text() string { return v.Items[0] }

func (v Value) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(v.Dir, name)
}

func (v Value) paths() []string {
	paths := make([]string, len(v.Items))
	for i, item := range v.Items {
		paths[i] = v.path(item)
	}
	return paths
}

func notOneOf(value string, choices []string) error {
	if meant, found := nearest.To(value, choices); found {
		return fmt.Errorf("%q is not allowed; did you mean %s?", value, meant)
	}
	return fmt.Errorf("%q is not one of %s", value, strings.Join(choices, ", "))
}

func unknownKey(key string, known []string) error {
	if meant, found := nearest.To(key, known); found {
		return fmt.Errorf("unknown setting %q; did you mean %s?", key, meant)
	}
	return fmt.Errorf("unknown setting %q; the known ones are %s", key, strings.Join(known, ", "))
}

func (v Value) globs() ([]source.Glob, error) { return source.NewGlobs(v.Dir, v.Items) }
