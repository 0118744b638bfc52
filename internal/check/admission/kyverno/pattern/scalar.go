package pattern

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/knvet/knvet/internal/kube/quantity"
)

// Scalar reports whether a value fits a pattern that is a string, a number, a boolean or null.
func Scalar(pattern, value any) bool {
	switch pattern := pattern.(type) {
	case nil:
		return value == nil || value == "" || value == false || value == 0.0
	case bool:
		return value == pattern
	case float64:
		number, isNumber := Number(value)
		return isNumber && number == pattern
	case string:
		return value == pattern || fitsAnyAlternative(pattern, value)
	}
	return false
}

// Number reads a number, which may be written as a string.
func Number(value any) (float64, bool) {
	if text, isText := value.(string); isText {
		number, err := strconv.ParseFloat(text, 64)
		return number, err == nil
	}
	number, isNumber := value.(float64)
	return number, isNumber
}

// Text returns a scalar as a string. It reports false for null, a list and a map.
func Text(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case bool:
		return strconv.FormatBool(value), true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	}
	return "", false
}

// fitsAnyAlternative reads "a | b & c", in which & binds more tightly.
func fitsAnyAlternative(pattern string, value any) bool {
	for alternative := range strings.SplitSeq(pattern, "|") {
		fails := func(term string) bool { return !fitsTerm(strings.Trim(term, " "), value) }
		if !slices.ContainsFunc(strings.Split(alternative, "&"), fails) {
			return true
		}
	}
	return false
}

var rangeTerm = sync.OnceValue(func() *regexp.Regexp {
	const bound = `([-+]?\d+(?:\.\d+)?[A-Za-z]*)`
	return regexp.MustCompile(`^` + bound + `(!?)-` + bound + `$`)
})

// IsRange reports whether a text is a range such as 1-4 or 128Mi-1Gi.
func IsRange(text string) bool {
	parts := rangeTerm().FindStringSubmatch(text)
	return parts != nil && parts[2] == ""
}

func fitsTerm(term string, value any) bool {
	for _, operator := range []string{">=", "<=", ">", "<", "!"} {
		if operand, found := strings.CutPrefix(term, operator); found && len(term) > 1 {
			return holds(value, operator, strings.TrimSpace(operand))
		}
	}
	parts := rangeTerm().FindStringSubmatch(term)
	switch {
	case parts == nil:
		return holds(value, "=", term)
	case parts[2] == "!":
		return holds(value, "<", parts[1]) || holds(value, ">", parts[3])
	}
	return holds(value, ">=", parts[1]) && holds(value, "<=", parts[3])
}

// holds compares as durations, else as quantities, else as texts.
func holds(value any, operator, operand string) bool {
	text, isScalar := Text(value)
	amount := text
	if value == nil {
		amount = "0"
	}
	if order, ok := compareAmounts(amount, operand); ok {
		return Satisfies(order, operator)
	}
	switch operator {
	case "=":
		return isScalar && Wildcard(operand, text)
	case "!":
		return isScalar && !Wildcard(operand, text)
	}
	return false
}

// Satisfies reports whether the result of a comparison is what an operator such as >= asks for.
func Satisfies(order int, operator string) bool {
	switch {
	case order < 0:
		return operator == "<" || operator == "<=" || operator == "!"
	case order > 0:
		return operator == ">" || operator == ">=" || operator == "!"
	}
	return strings.HasSuffix(operator, "=")
}

func compareAmounts(a, b string) (int, bool) {
	if !strings.ContainsAny(b, "0123456789") {
		return 0, false
	}
	first, firstErr := time.ParseDuration(a)
	second, secondErr := time.ParseDuration(b)
	if firstErr == nil && secondErr == nil {
		return cmp.Compare(first, second), true
	}
	return CompareQuantities(a, b)
}

// CompareQuantities reports false unless both texts are quantities.
func CompareQuantities(a, b string) (int, bool) {
	first, firstErr := quantity.Parse(a)
	second, secondErr := quantity.Parse(b)
	if firstErr != nil || secondErr != nil {
		return 0, false
	}
	return first.Cmp(second), true
}
