package depends

import (
	"errors"
	"strings"

	"github.com/spyzhov/ajson"
	"sigs.k8s.io/cli-utils/pkg/jsonpath"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Substitution is an entry of apply-time-mutation.
type Substitution struct {
	Source                        known.ID
	SourcePath, TargetPath, Token string
}

// Select returns the values that a JSONPath matches in an object's content.
// An error completes a sentence that starts with the path.
func Select(content map[string]any, path string) (values []any, err error) {
	if path == "" {
		return nil, errors.New("is missing")
	}
	// The library panics on some expressions, and its errors may quote a value.
	if parallel.Guard(func() (err error) { values, err = jsonpath.Get(content, path); return err }) != nil {
		return nil, errors.New("is not a JSONPath that the applier can evaluate")
	}
	return values, nil
}

// LeadingKeys returns the steps of a JSONPath up to its first wildcard, filter or range.
func LeadingKeys(path string) (keys []string) {
	steps, _ := ajson.ParseJSONPath(path)
	for i, step := range steps {
		switch {
		case i == 0 && (step == "$" || step == "@"):
		case step == ".." || strings.ContainsAny(step, "*?(:,$@\\"):
			return keys
		default:
			keys = append(keys, strings.Trim(step, `'"`))
		}
	}
	return keys
}

// mark stands in a field, so that the field's path can be found.
const mark = "knvet: replaced at apply time"

// Mutates reports whether the object, which may have no dependencies, is changed as it is applied.
func (d *Dependencies) Mutates() bool { return d != nil && len(d.Substitutions) > 0 }

// Replace returns the object with a value in the one field that a JSONPath matches, and that field. It returns nil if there is no such one.
func Replace(object *tree.Node, path string, value any) (*tree.Node, diag.Path) {
	marked, content := object.Object(), object.Object()
	if values, _ := Select(content, path); len(values) != 1 {
		return nil, nil
	}
	_, markErr := jsonpath.Set(marked, path, mark)
	_, err := jsonpath.Set(content, path, value)
	replaced, treeErr := tree.From(content)
	if at := marksIn(marked); len(at) == 1 && errors.Join(markErr, err, treeErr) == nil {
		return replaced, at[0]
	}
	return nil, nil
}

// Placeholders returns the fields whose written value the applier replaces, so that no server ever sees it.
func Placeholders(o *manifest.Object) []diag.Path {
	dependencies := Read(o)
	if !dependencies.Mutates() {
		return nil
	}
	content := o.Tree().Object()
	for _, s := range dependencies.Substitutions {
		values, _ := Select(content, s.TargetPath)
		if len(values) != 1 {
			continue
		}
		if text, _ := values[0].(string); strings.Contains(text, s.Token) {
			// A path that selects a value can also set it.
			_, _ = jsonpath.Set(content, s.TargetPath, mark)
		}
	}
	return marksIn(content)
}

func marksIn(content map[string]any) (paths []diag.Path) {
	var walk func(value any, at diag.Path)
	walk = func(value any, at diag.Path) {
		switch value := value.(type) {
		case map[string]any:
			for key, child := range value {
				walk(child, at.Key(key))
			}
		case []any:
			for i, item := range value {
				walk(item, at.Index(i))
			}
		case string:
			if value == mark {
				paths = append(paths, at)
			}
		}
	}
	walk(content, nil)
	return paths
}
