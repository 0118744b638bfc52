// Package variable evaluates the JMESPath in Kyverno's rules. What depends on something unknown is itself unknown.
package variable

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/support/budget"
)

// TooCostly names the unknown result of an evaluation that has used up its budget.
const TooCostly = "an evaluation that takes more time or memory than knvet gives it"

// MaxNesting limits how often the result of a substitution is searched for more variables.
const MaxNesting = 16

// Scope is the variables that a part of a rule sees. Each is computed when a query first names it.
// A scope belongs to one goroutine. All numbers in its values are float64.
type Scope struct {
	queries *Queries
	budget  *budget.Budget

	parent *Scope
	name   string
	value  func() (any, error)
}

// NewScope returns a scope with no variables and a full budget.
func NewScope(queries *Queries) *Scope { return &Scope{queries: queries, budget: &budget.Budget{}} }

// With returns a scope that has one more variable.
func (s *Scope) With(name string, value any) *Scope {
	return s.with(name, func() (any, error) { return value, nil })
}

// WithLazy is With for a variable that may never be needed.
func (s *Scope) WithLazy(name string, load func() (any, error)) *Scope {
	return s.with(name, sync.OnceValues(load))
}

func (s *Scope) with(name string, value func() (any, error)) *Scope {
	return &Scope{queries: s.queries, budget: s.budget, parent: s, name: name, value: value}
}

// Steps pays for the turns of a loop, and reports whether the budget allows them.
func (s *Scope) Steps(count int) bool { return s.budget.Spend(float64(count)*stepCost) == nil }

// Query evaluates JMESPath on the variables.
func (s *Scope) Query(text string) (any, error) {
	q, err := s.queries.parse(text)
	if err != nil {
		return nil, err
	}
	root := map[string]any{}
	for scope := s; scope.parent != nil; scope = scope.parent {
		keys := strings.Split(scope.name, ".")
		if q.names[keys[0]] {
			if err := bind(root, keys, scope.value); err != nil {
				return nil, err
			}
		}
	}
	return run(q, root, s.budget)
}

// bind sets a variable unless an inner one of that name hides it. A name with dots makes nested maps.
func bind(into map[string]any, keys []string, load func() (any, error)) error {
	existing, isBound := into[keys[0]]
	if len(keys) == 1 {
		if isBound {
			return nil
		}
		value, err := load()
		into[keys[0]] = value
		return err
	}
	nested := map[string]any{}
	siblings, _ := existing.(map[string]any)
	maps.Copy(nested, siblings)
	into[keys[0]] = nested
	return bind(nested, keys[1:], load)
}

// Search evaluates JMESPath on a value.
func (s *Scope) Search(text string, data any) (any, error) {
	q, err := s.queries.parse(text)
	if err != nil {
		return nil, err
	}
	return run(q, data, s.budget)
}

// IsLiteral reports whether Substitute would leave a value as it is.
func IsLiteral(written any) bool {
	data, _ := json.Marshal(written)
	return !strings.Contains(string(data), "{{") && !strings.Contains(string(data), "$(")
}

// Substitute returns a copy of a value with each {{ query }} in its strings and keys replaced.
func (s *Scope) Substitute(written any) (any, error) {
	switch written := written.(type) {
	case string:
		return s.substituteText(written)
	case map[string]any:
		return s.substituteMap(written)
	case []any:
		items := make([]any, len(written))
		for i, item := range written {
			var err error
			if items[i], err = s.Substitute(item); err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	return written, nil
}

func (s *Scope) substituteMap(written map[string]any) (any, error) {
	fields := make(map[string]any, len(written))
	for _, writtenKey := range sortedKeys(written) {
		key, err := s.substituteText(writtenKey)
		if err != nil || plugin.UnknownIn(key) != "" {
			return key, err
		}
		name, isText := key.(string)
		if !isText {
			return nil, errors.New("the key " + writtenKey + " does not give a string")
		}
		if fields[name], err = s.Substitute(written[writtenKey]); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

var (
	// innermost matches a variable that holds no other. It may hold JMESPath's own braces.
	innermost = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\\?\{\{(?:\{[^{}]*\}|[^{}])*\}\}`)
	})
	fieldReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^\\])\$\(.[^ ]*\)`) })
	unescape       = strings.NewReplacer(`\{{`, "{{", `\$(`, "$(")
)

// Find returns the innermost variables of a text, with their braces.
func Find(text string) (variables []string) {
	if !strings.Contains(text, "{{") {
		return nil
	}
	for _, found := range innermost().FindAllString(text, -1) {
		if !strings.HasPrefix(found, `\`) {
			variables = append(variables, found)
		}
	}
	return variables
}

// QueryOf takes a variable's braces off. In {{- query }}, the result is not searched for more variables.
func QueryOf(variable string) (query string, shallow bool) {
	query, shallow = strings.CutPrefix(strings.TrimSpace(variable[2:len(variable)-2]), "-")
	return strings.TrimSpace(query), shallow
}

func (s *Scope) substituteText(text string) (any, error) {
	if strings.Contains(text, "$(") && fieldReference().MatchString(text) {
		return plugin.Unknown("a $() reference, which knvet does not evaluate"), nil
	}
	for range MaxNesting {
		variables := Find(text)
		if len(variables) == 0 {
			return unescape.Replace(text), nil
		}
		if variables[0] == text {
			return s.valueOf(text)
		}
		replaced, err := s.replaceEach(text, variables)
		var isText bool
		if text, isText = replaced.(string); !isText {
			return replaced, err
		}
	}
	return plugin.Unknown(TooCostly), nil
}

func (s *Scope) valueOf(variable string) (any, error) {
	query, _ := QueryOf(variable)
	if query == "@" {
		return plugin.Unknown("the variable {{@}}, which knvet does not evaluate"), nil
	}
	return s.Query(query)
}

// replaceEach returns a string, or else what is unknown.
func (s *Scope) replaceEach(text string, variables []string) (any, error) {
	for _, variable := range variables {
		value, err := s.valueOf(variable)
		if err != nil {
			return nil, err
		}
		if unknown := s.Read(value, text); unknown != "" {
			return plugin.Unknown(unknown), nil
		}
		inserted, isText := value.(string)
		if !isText {
			data, err := json.Marshal(value)
			if err != nil {
				return nil, err
			}
			inserted = string(data)
		}
		if _, shallow := QueryOf(variable); shallow {
			inserted = strings.ReplaceAll(inserted, "{{", `\{{`)
		}
		text = replaceUnescaped(text, variable, inserted)
	}
	return text, nil
}

// replaceUnescaped replaces the first copy of a variable that has no backslash before it.
func replaceUnescaped(text, variable, value string) string {
	var done strings.Builder
	for {
		before, after, found := strings.Cut(text, variable)
		done.WriteString(before)
		switch {
		case !found:
			return done.String()
		case !strings.HasSuffix(before, `\`):
			return done.String() + value + after
		}
		done.WriteString(variable)
		text = after
	}
}

// Read pays for reading values whole. It names the first unknown thing in them, if any.
func (s *Scope) Read(values ...any) string {
	m := meter{budget: s.budget}
	m.measure(values)
	return m.unknown
}

// Compare is Read for two values, where each item of the first may be compared with the whole of the second.
func (s *Scope) Compare(a, b any) string {
	m := meter{budget: s.budget}
	m.measure(a)
	size := m.measure(b)
	if items, isList := a.([]any); isList {
		m.spend(float64(len(items)) * size)
	}
	return m.unknown
}
