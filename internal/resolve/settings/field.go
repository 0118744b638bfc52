package settings

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

// FieldPattern selects a field and all inside it. It is spelt as findings spell
// a path, with [*] for any index and * for any key. Each element is one step.
type FieldPattern []string

// The steps that match more than one.
const (
	AnyIndex = "[*]"
	AnyKey   = "*"
)

func parseFieldPatterns(texts []string) ([]FieldPattern, error) {
	step := regexp.MustCompile(`^(?:\.([^.\[\]]+)|\.?\[([^\]]+)\])`)
	patterns := make([]FieldPattern, len(texts))
	for i, text := range texts {
		for rest := "." + strings.TrimPrefix(text, "."); rest != ""; {
			match := step.FindStringSubmatch(rest)
			switch {
			case match == nil:
				return nil, fmt.Errorf("%q is not a field path such as spec.containers[*].name or metadata.labels[example.com/team]", text)
			case match[2] == "*":
				patterns[i] = append(patterns[i], AnyIndex)
			default:
				patterns[i] = append(patterns[i], match[1]+match[2])
			}
			rest = rest[len(match[0]):]
		}
	}
	return patterns, nil
}

// Match reports whether a path is the field's, or leads into it.
func (p FieldPattern) Match(path diag.Path) bool {
	if len(path) < len(p) {
		return false
	}
	for i, want := range p {
		wildcard := AnyKey
		if path[i].InList {
			wildcard = AnyIndex
		}
		if want != wildcard && want != StepText(path[i]) {
			return false
		}
	}
	return true
}

// StepText spells a step as a FieldPattern does.
func StepText(step diag.Step) string {
	if step.InList {
		return strconv.Itoa(step.Index)
	}
	return step.Key
}
