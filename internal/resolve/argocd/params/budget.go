package params

import (
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"
)

// ErrLimit says that the templates take more work than knvet gives them. They run
// within knvet itself, so no repository may keep it busy or fill its memory.
var ErrLimit = errors.New("the templates pass knvet's limit")

const (
	// maxSteps is in bytes read or written. A call or a turn of a loop counts as stepCost of them.
	maxSteps = 64 << 20
	stepCost = 64
	// maxValue bounds the size of one function's arguments and of its result.
	maxValue = 1 << 20
	stepName = "knvetStep"
)

func (e *Engine) spend(steps int) error {
	if e.steps += steps; e.steps > maxSteps {
		return ErrLimit
	}
	return nil
}

type meteredBuilder struct {
	text   strings.Builder
	engine *Engine
}

func (b *meteredBuilder) Write(data []byte) (int, error) {
	if err := b.engine.spend(len(data)); err != nil {
		return 0, err
	}
	return b.text.Write(data)
}

func (b *meteredBuilder) String() string { return b.text.String() }

var (
	// slow functions make keys and hashes of passwords.
	slow = regexp.MustCompile(`^(gen[A-Z]|bcrypt|htpasswd|derivePassword)`)
	// The result of these may be as large as the product of their arguments, where a number counts as its value.
	multiplying = regexp.MustCompile(`^(repeat|until|untilStep|seq|n?indent|rand(Alpha|Ascii|Numeric|Bytes).*|replace|(mustR|r)egexReplaceAll.*|join|wrapWith|(mustC|c)hunk)$`)
	wideVerb    = regexp.MustCompile(`%[-+# 0-9.\[\]]*(\d{4}|\*)`)
)

// metered wraps each function so that it draws on the budget. A template turns a function's panic into its error.
func (e *Engine) metered(functions template.FuncMap) template.FuncMap {
	functions[stepName] = func() string { return "" }
	for name, function := range functions {
		inner := reflect.ValueOf(function)
		call := inner.Call
		if inner.Type().IsVariadic() {
			call = inner.CallSlice
		}
		functions[name] = reflect.MakeFunc(inner.Type(), func(args []reflect.Value) []reflect.Value {
			if isTooMuch(name, args) {
				panic(ErrLimit)
			}
			e.charge(args)
			results := call(args)
			e.charge(results[:1])
			return results
		}).Interface()
	}
	return functions
}

func (e *Engine) charge(values []reflect.Value) {
	total := 0
	for _, value := range values {
		total = addSize(total, value)
	}
	if total > maxValue || e.spend(stepCost+total) != nil {
		panic(ErrLimit)
	}
}

func isTooMuch(name string, args []reflect.Value) bool {
	if name == stepName {
		return false
	}
	if slow.MatchString(name) || name == "printf" && wideVerb.MatchString(args[0].String()) {
		return true
	}
	if !multiplying.MatchString(name) {
		return false
	}
	if numbers, isList := args[0].Interface().([]int); isList {
		return slices.ContainsFunc(numbers, func(n int) bool { return n > maxValue || n < -maxValue })
	}
	product := 1.0
	for _, arg := range args {
		if arg.CanInt() {
			product *= max(float64(arg.Int()), -float64(arg.Int()), 1)
		} else {
			product *= float64(max(addSize(0, arg), 1))
		}
	}
	return product > 8*maxValue
}

// addSize stops once past maxValue, since a value may hold itself, or another many times over.
func addSize(total int, value reflect.Value) int {
	switch value.Kind() {
	case reflect.String:
		return total + value.Len()
	case reflect.Interface:
		return addSize(total, value.Elem())
	case reflect.Slice:
		for i := 0; i < value.Len() && total <= maxValue; i++ {
			total = addSize(total+8, value.Index(i))
		}
	case reflect.Map:
		for entries := value.MapRange(); total <= maxValue && entries.Next(); {
			total = addSize(addSize(total+16, entries.Key()), entries.Value())
		}
	}
	return total
}
