// Package condition evaluates the preconditions and the deny conditions of Kyverno's rules.
package condition

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
)

// Condition compares a key with a value. Both may hold variables.
type Condition struct {
	Key      any    `json:"key"`
	Operator string `json:"operator"`
	Value    any    `json:"value"`
	Message  string `json:"message"`
}

// Set holds if all of All do, and one of Any if that is there. The zero value holds.
type Set struct {
	Any []Condition `json:"any"`
	All []Condition `json:"all"`
}

// UnmarshalJSON also reads the older form, a list of conditions that must all hold.
func (s *Set) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &s.All)
	}
	type fields Set
	return json.Unmarshal(data, (*fields)(s))
}

// Result says whether a set holds.
type Result struct {
	// Holds is also set if the set may hold. Unknown then names what that depends on.
	Holds   bool
	Unknown string
	// Reasons are the conditions that hold.
	Reasons []Condition
}

// Evaluate stops at the first condition that settles its list, as Kyverno does.
func (s Set) Evaluate(scope *variable.Scope) (Result, error) {
	result := Result{Holds: true}
	if s.Any != nil {
		var err error
		if result, err = evaluateAny(s.Any, scope); err != nil {
			return Result{}, err
		}
	}
	for _, c := range s.All {
		holds, unknown, err := c.evaluate(scope)
		switch {
		case err != nil && result.Unknown != "":
			return Result{Holds: true, Unknown: result.Unknown}, nil
		case err != nil:
			return Result{}, err
		case unknown != "":
			result.Unknown = unknown
		case !holds:
			return Result{}, nil
		}
		result.Reasons = append(result.Reasons, c)
	}
	if !result.Holds {
		return Result{}, nil
	}
	return result, nil
}

func evaluateAny(conditions []Condition, scope *variable.Scope) (Result, error) {
	var result Result
	for _, c := range conditions {
		holds, unknown, err := c.evaluate(scope)
		switch {
		case err != nil && result.Unknown != "":
			return result, nil
		case err != nil:
			return Result{}, err
		case unknown != "":
			result = Result{Holds: true, Unknown: unknown}
		case holds:
			return Result{Holds: true, Reasons: []Condition{c}}, nil
		}
	}
	return result, nil
}

func (c Condition) evaluate(scope *variable.Scope) (holds bool, unknown string, err error) {
	key, err := scope.Substitute(c.Key)
	if err != nil {
		return false, "", err
	}
	value, err := scope.Substitute(c.Value)
	if err != nil {
		return false, "", err
	}
	compare, found := operators[c.Operator]
	if !found {
		return false, "", fmt.Errorf("%s is no operator", c.Operator)
	}
	if unknown := scope.Compare(key, value); unknown != "" {
		return false, unknown, nil
	}
	return compare(key, value), "", nil
}
