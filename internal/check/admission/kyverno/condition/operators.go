package condition

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/blang/semver/v4"

	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
)

type operator func(key, value any) bool

var operators = map[string]operator{
	"Equal": equals, "Equals": equals, "NotEqual": differs, "NotEquals": differs,

	"AnyIn":    membership(func(in, _ int) bool { return in > 0 }),
	"AllIn":    membership(func(_, out int) bool { return out == 0 }),
	"AnyNotIn": membership(func(_, out int) bool { return out > 0 }),
	"AllNotIn": membership(func(in, _ int) bool { return in == 0 }),
	"In":       membership(func(_, out int) bool { return out == 0 }),
	"NotIn":    membership(func(_, out int) bool { return out > 0 }),

	"GreaterThan": ordered(compare, ">"), "GreaterThanOrEquals": ordered(compare, ">="),
	"LessThan": ordered(compare, "<"), "LessThanOrEquals": ordered(compare, "<="),

	"DurationGreaterThan": ordered(compareSeconds, ">"), "DurationGreaterThanOrEquals": ordered(compareSeconds, ">="),
	"DurationLessThan": ordered(compareSeconds, "<"), "DurationLessThanOrEquals": ordered(compareSeconds, "<="),
}

// Operators lists the names of the operators.
func Operators() []string { return slices.Sorted(maps.Keys(operators)) }

// equals takes wildcards in the value. A key that is null neither equals anything nor differs from it.
func equals(key, value any) bool {
	switch key := key.(type) {
	case nil:
		return false
	case float64:
		return pattern.Scalar(key, value)
	case string:
		return equalsText(key, value)
	}
	return reflect.DeepEqual(key, value)
}

func differs(key, value any) bool { return key != nil && !equals(key, value) }

func equalsText(key string, value any) bool {
	if order, ok := compareDurations(key, value); ok {
		return order == 0
	}
	text, isText := value.(string)
	if !isText {
		return false
	}
	if _, isQuantity := pattern.CompareQuantities(key, key); isQuantity {
		order, ok := pattern.CompareQuantities(key, text)
		return ok && order == 0
	}
	return pattern.Wildcard(text, key)
}

func ordered(compare func(key, value any) (int, bool), operator string) operator {
	return func(key, value any) bool {
		order, ok := compare(key, value)
		return ok && pattern.Satisfies(order, operator)
	}
}

// compare tries durations, quantities, numbers and versions, in that order.
func compare(key, value any) (int, bool) {
	if order, ok := compareDurations(key, value); ok {
		return order, true
	}
	keyText, _ := key.(string)
	valueText, _ := value.(string)
	if order, ok := pattern.CompareQuantities(keyText, valueText); ok {
		return order, true
	}
	if a, isNumber := pattern.Number(key); isNumber {
		b, isNumber := pattern.Number(value)
		return cmp.Compare(a, b), isNumber
	}
	a, keyErr := semver.Parse(keyText)
	b, valueErr := semver.Parse(valueText)
	return a.Compare(b), keyErr == nil && valueErr == nil
}

// compareDurations is compareSeconds where one side is written as a duration.
func compareDurations(key, value any) (int, bool) {
	_, keyIsText := key.(string)
	_, valueIsText := value.(string)
	if key == "0" || value == "0" || !keyIsText && !valueIsText {
		return 0, false
	}
	return compareSeconds(key, value)
}

func compareSeconds(key, value any) (int, bool) {
	a, keyIsDuration := seconds(key)
	b, valueIsDuration := seconds(value)
	return cmp.Compare(a, b), keyIsDuration && valueIsDuration
}

func seconds(value any) (float64, bool) {
	if text, isText := value.(string); isText {
		duration, err := time.ParseDuration(text)
		return duration.Seconds(), err == nil
	}
	number, isNumber := value.(float64)
	return number, isNumber
}

// membership counts the keys that are in the value and those that are not. With no such set it never holds.
func membership(holds func(in, out int) bool) operator {
	return func(key, value any) bool {
		keys, isSet := texts(key)
		contains := setOf(value, keys)
		if !isSet || contains == nil {
			return false
		}
		in := 0
		for _, key := range keys {
			if contains(key) {
				in++
			}
		}
		return holds(in, len(keys)-in)
	}
}

func texts(value any) ([]string, bool) {
	switch value := value.(type) {
	case nil, map[string]any:
		return nil, false
	case []any:
		all := make([]string, len(value))
		for i, item := range value {
			all[i] = fmt.Sprint(item)
		}
		return all, true
	}
	return []string{fmt.Sprint(value)}, true
}

// setOf reads a list, a range, a list in JSON or a single text. It returns nil for anything else.
func setOf(value any, keys []string) func(key string) bool {
	var members []string
	switch value := value.(type) {
	case []any:
		members, _ = texts(value)
	case string:
		if pattern.IsRange(value) {
			return func(key string) bool { return pattern.Scalar(value, key) }
		}
		if !json.Valid([]byte(value)) || slices.Equal(keys, []string{value}) {
			members = []string{value}
		} else if json.Unmarshal([]byte(value), &members) != nil {
			return nil
		}
	default:
		return nil
	}
	return func(key string) bool {
		return slices.ContainsFunc(members, func(member string) bool {
			return pattern.Wildcard(member, key) || pattern.Wildcard(key, member)
		})
	}
}
