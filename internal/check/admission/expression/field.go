package expression

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/knvet/knvet/internal/diag"
)

var (
	objectSelection = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^\w.])(?:object|variables\.anyObject)((?:\.\??\w+|\[\??['"][^'"]+['"]\])+)(\(?)`)
	})
	presenceTest = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[^\w!])has\(|['"] in object`) })
	selectedKey  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.\??(\w+)|['"]([^'"]+)['"]`) })
)

// Field guesses which field a failure is about, for a finding to point at.
func (p *Program) Field(f Failure) diag.Path { return fieldRead(f.Expression, p.Variables) }

// WantsField reports whether the expression may have failed because a field is missing.
func (f Failure) WantsField() bool {
	return f.Errored || presenceTest().MatchString(f.Expression)
}

// fieldRead returns the deepest field that an expression selects from the object, or else through a variable.
func fieldRead(expression string, variables []admissionv1.Variable) diag.Path {
	var deepest diag.Path
	for _, selection := range objectSelection().FindAllStringSubmatch(expression, -1) {
		var path diag.Path
		for _, key := range selectedKey().FindAllStringSubmatch(selection[1], -1) {
			path = path.Key(key[1] + key[2])
		}
		if isCall := selection[2] != ""; isCall {
			path = path[:len(path)-1]
		}
		if len(path) > len(deepest) {
			deepest = path
		}
	}
	for i, variable := range slices.Backward(variables) {
		if len(deepest) == 0 && strings.Contains(expression, "variables."+variable.Name) {
			// A variable can only use those before it. Following one at most bounds the work.
			return fieldRead(variable.Expression, variables[:i])
		}
	}
	return deepest
}
