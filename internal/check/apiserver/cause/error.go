// Package cause classifies the server's errors. It is the only place that
// knows their wording, and a test provokes each error that it recognises.
package cause

import (
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Error is an error of the server's, with its cause.
type Error struct {
	*field.Error
	Cause Cause
	// Tolerated is set if the release overlooks the error in this object, but not in the pods made from it.
	Tolerated bool
}

// Classify gives each error of a built-in kind its cause.
func Classify(errs field.ErrorList) []Error {
	classified := make([]Error, len(errs))
	for i, err := range errs {
		classified[i] = Error{Error: err, Cause: firstMatch(validationPatterns, err, false)}
		switch {
		case err.Type == field.ErrorTypeInternal && strings.Contains(err.Detail, "panic"):
			// Validation also gives this type to plain faults, such as an address that does not parse.
			classified[i].Cause = Panic
		case err.BadValue == "<secret contents redacted>":
			classified[i].Cause = BadDockerConfig
		}
	}
	return classified
}

func firstMatch(patterns []pattern, err *field.Error, custom bool) Cause {
	for _, p := range patterns {
		if p.matches(err) && (!custom || !p.byFieldAlone()) {
			return p.cause
		}
	}
	return Other
}

// Value spells the error's value, unless it is a structure.
func (e Error) Value() (string, bool) {
	value := e.BadValue
	if quantity, is := value.(resource.Quantity); is {
		return quantity.String(), true
	}
	switch v := reflect.Indirect(reflect.ValueOf(value)); {
	case v.Kind() == reflect.String:
		return v.String(), true
	case v.CanInt() || v.CanFloat() || v.Kind() == reflect.Bool:
		return fmt.Sprint(v), true
	}
	return "", false
}

// Choices returns the values that an error of the type NotSupported offers: as it lists them, and one by one.
func (e Error) Choices() (list string, choices []string) {
	list = strings.TrimPrefix(e.Detail, "supported values: ")
	return list, strings.Split(strings.ReplaceAll(list, `"`, ""), ", ")
}
