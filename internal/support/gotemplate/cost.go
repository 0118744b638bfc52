package gotemplate

import (
	"reflect"
	"regexp"
	"strings"
	"text/template"

	"github.com/knvet/knvet/internal/support/budget"
)

// stepName is a function that does nothing, and is called so that a loop draws on the budget.
const stepName = "knvetStep"

// costs holds the functions that may do more than read their arguments.
var costs = budget.Costs{}.
	// These make keys, and hashes of passwords.
	Set(budget.Unbounded, "bcrypt", "htpasswd", "derivePassword", "genPrivateKey", "genCA", "genCAWithKey",
		"genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey").
	Set(budget.Counts, "until", "untilStep", "seq", "randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes").
	Set(budget.Repeats(0), "repeat", "chunk", "mustChunk").
	Set(indents, "indent", "nindent").
	Set(formats, "printf").
	Set(budget.Copies(1, 0), "join").
	Set(budget.Copies(2, 1), "replace", "wrapWith").
	Set(replacesMatches, "regexReplaceAll", "mustRegexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAllLiteral").
	Set(budget.Compares(0, 0), "uniq", "mustUniq", "semverCompare").
	Set(budget.Compares(0, 1), "without", "mustWithout", "trimAll", "trimall", "regexMatch", "mustRegexMatch",
		"regexFind", "mustRegexFind").
	Set(budget.Compares(1, 1), "regexFindAll", "mustRegexFindAll", "regexSplit", "mustRegexSplit", "mulf", "divf").
	Set(budget.Parses, "split", "splitn", "splitList", "fromJson", "mustFromJson", "fromYaml", "fromYamlArray")

// indents takes every byte of the text for a line.
func indents(args budget.Arguments) float64 { return max(args.At(0).Number, 0) * args.At(1).Size }

// formats allows for verbs that name one argument many times, and for widths of up to three digits.
func formats(args budget.Arguments) float64 { return args.At(0).Size * (args.At(1).Size + 200) }

// replacesMatches allows for a replacement that names the match many times, and for a search from each byte.
func replacesMatches(args budget.Arguments) float64 {
	return budget.Copies(1, 2)(args) + budget.Compares(1, 1)(args)
}

var wideVerb = regexp.MustCompile(`%[-+# 0-9.\[\]]*(\d{4}|\*)`)

type meteredBuilder struct {
	text   strings.Builder
	budget *budget.Budget
}

func (b *meteredBuilder) Write(data []byte) (int, error) {
	if err := b.budget.Spend(float64(len(data))); err != nil {
		return 0, err
	}
	return b.text.Write(data)
}

// meter wraps each function so that it draws on the budget. A template turns a function's panic into its error.
func (e *Engine) meter(functions template.FuncMap) {
	functions[stepName] = func() string { return "" }
	for name, function := range functions {
		inner := reflect.ValueOf(function)
		call := inner.Call
		if inner.Type().IsVariadic() {
			call = inner.CallSlice
		}
		functions[name] = reflect.MakeFunc(inner.Type(), func(args []reflect.Value) []reflect.Value {
			isWide := name == "printf" && wideVerb.MatchString(args[0].String())
			if isWide || e.budget.Call(costs, name, measure(args)) != nil {
				panic(budget.ErrExceeded)
			}
			results := call(args)
			// The result may be printed, and may hold itself.
			if e.budget.Spend(measure(results[:1]).Size()) != nil {
				panic(budget.ErrExceeded)
			}
			return results
		}).Interface()
	}
}

func measure(values []reflect.Value) (args budget.Arguments) {
	for _, value := range values {
		if value.Kind() == reflect.Interface {
			value = value.Elem()
		}
		argument := budget.Argument{Size: float64(addSize(0, 0, value))}
		switch value.Kind() {
		case reflect.String, reflect.Slice, reflect.Map:
			argument.Items = float64(value.Len())
		case reflect.Int:
			argument.Number = float64(value.Int())
		}
		if value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Int {
			argument.Number = largest(value)
		}
		args = append(args, argument)
	}
	return args
}

// largest stands for the numbers that seq is given as a list.
func largest(numbers reflect.Value) (most float64) {
	for _, number := range numbers.Seq2() {
		most = max(most, float64(number.Int()), -float64(number.Int()))
	}
	return most
}

// addSize counts the indentation of nested values too. It stops once past the budget, since a value may hold itself,
// or another many times over.
func addSize(total, depth int, value reflect.Value) int {
	item := budget.ItemSize + 2*depth
	switch value.Kind() {
	case reflect.String:
		return total + value.Len()
	case reflect.Interface:
		return addSize(total, depth, value.Elem())
	case reflect.Slice:
		for i := 0; i < value.Len() && total <= budget.MaxWork; i++ {
			total = addSize(total+item, depth+1, value.Index(i))
		}
	case reflect.Map:
		for entries := value.MapRange(); total <= budget.MaxWork && entries.Next(); {
			total = addSize(total+item, depth+1, entries.Key())
			total = addSize(total, depth+1, entries.Value())
		}
	}
	return total
}
