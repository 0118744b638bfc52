package depends

import (
	"errors"
	"strings"

	"github.com/spyzhov/ajson"
	"sigs.k8s.io/cli-utils/pkg/jsonpath"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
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

// Placeholders returns the fields whose written value the applier replaces, so that no server ever sees it.
func Placeholders(o *manifest.Object) (paths []diag.Path) {
	dependencies := Read(o)
	if dependencies == nil || len(dependencies.Substitutions) == 0 {
		return nil
	}
	const mark = "knvet: replaced at apply time"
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
