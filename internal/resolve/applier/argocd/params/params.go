// Package params puts the parameters of an ApplicationSet's generators into its templates, in both syntaxes.
package params

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/budget"
	"github.com/knvet/knvet/internal/support/gotemplate"
)

// Set is the parameters for one Application. They are nested under goTemplate, and flat strings otherwise.
type Set = map[string]any

// Engine renders the templates of one ApplicationSet, within one budget. It is not for concurrent use.
type Engine struct {
	// Go is goTemplate, and Options are goTemplateOptions.
	Go      bool
	Options []string
	Budget  budget.Budget

	templates *gotemplate.Engine
}

var tag = regexp.MustCompile(`(?s)\{\{(.*?)\}\}`)

// Text renders one string. Without goTemplate, a tag that names no parameter stays as it is.
func (e *Engine) Text(text string, set Set) (string, error) {
	switch {
	case !strings.Contains(text, "{{"):
		return text, nil
	case e.Go:
		return e.execute(text, set)
	}
	var err error
	text = tag.ReplaceAllStringFunc(text, func(whole string) string {
		value, found := set[strings.TrimSpace(whole[2:len(whole)-2])].(string)
		err = e.Budget.Spend(float64(len(value)))
		if !found || err != nil {
			return whole
		}
		return value
	})
	return text, err
}

// Error is a template that fails, with the keys and indexes that lead to it.
type Error struct {
	Path diag.Path
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Value renders every string and key of a value that came from JSON, and returns a copy. The error is an *Error.
func (e *Engine) Value(value any, at diag.Path, set Set) (_ any, err error) {
	switch value := value.(type) {
	case string:
		if value, err = e.Text(value, set); err != nil {
			return nil, &Error{at, err}
		}
		return value, nil
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			if items[i], err = e.Value(item, at.Index(i), set); err != nil {
				return nil, err
			}
		}
		return items, nil
	case map[string]any:
		fields := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name, err := e.Text(key, set)
			if err != nil {
				return nil, &Error{at.Key(key), err}
			}
			if fields[name], err = e.Value(value[key], at.Key(key), set); err != nil {
				return nil, err
			}
		}
		return fields, nil
	default:
		return value, nil
	}
}

// Flatten spells nested parameters as strings under names such as cluster.zones.0.
func Flatten(set Set) map[string]string {
	flat := map[string]string{}
	var add func(name string, value any)
	add = func(name string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				add(name+"."+key, inner)
			}
		case []any:
			for i, inner := range value {
				add(name+"."+strconv.Itoa(i), inner)
			}
		default:
			flat[name] = fmt.Sprint(value)
		}
	}
	for name, value := range set {
		add(name, value)
	}
	return flat
}

// Merge returns base with the other's parameters over it. Maps are merged, and all else replaced.
func Merge(base, over Set) Set {
	merged := make(Set, len(base)+len(over))
	maps.Copy(merged, base)
	for name, value := range over {
		old, wasMap := merged[name].(Set)
		if fields, isMap := value.(Set); isMap && wasMap {
			value = Merge(old, fields)
		}
		merged[name] = value
	}
	return merged
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

// Normalize makes a DNS name of a text.
func Normalize(text string) string {
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), 253)], "-.")
}
