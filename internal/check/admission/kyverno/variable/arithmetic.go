package variable

import (
	"errors"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/knvet/knvet/internal/kube/quantity"
)

// unit is what an amount measures.
type unit uint8

const (
	noUnit unit = iota
	quantityUnit
	seconds
)

// amount is an operand of arithmetic: a number, a quantity such as 1Gi, or a duration such as 1h.
type amount struct {
	value float64
	unit  unit
	// format is how a quantity is written.
	format resource.Format
}

var (
	errUnits  = errors.New("the operands have types that do not go together")
	errByZero = errors.New("division by zero")
)

func parseAmount(operand any) (amount, error) {
	if number, isNumber := operand.(float64); isNumber {
		return amount{value: number}, nil
	}
	text, _ := operand.(string)
	if parsed, err := quantity.Parse(text); err == nil {
		return amount{parsed.AsApproximateFloat64(), quantityUnit, parsed.Format}, nil
	}
	if parsed, err := time.ParseDuration(text); err == nil {
		return amount{value: parsed.Seconds(), unit: seconds}, nil
	}
	return amount{}, errors.New("an operand is no number, quantity or duration")
}

func (a amount) result() any {
	switch {
	case a.unit == seconds:
		return time.Duration(a.value * float64(time.Second)).String()
	case a.unit == quantityUnit && a.value == math.Trunc(a.value):
		return resource.NewQuantity(int64(a.value), a.format).String()
	case a.unit == quantityUnit:
		return resource.NewMilliQuantity(int64(math.Round(a.value*1000)), a.format).String()
	}
	return a.value
}

func (a amount) with(value float64) amount {
	a.value = value
	return a
}

func arithmetic(operate func(a, b amount) (amount, error)) func(any, any) (any, error) {
	return func(left, right any) (any, error) {
		a, leftErr := parseAmount(left)
		b, rightErr := parseAmount(right)
		if err := errors.Join(leftErr, rightErr); err != nil {
			return nil, err
		}
		result, err := operate(a, b)
		return result.result(), err
	}
}

func add(a, b amount) (amount, error) {
	if a.unit != b.unit {
		return a, errUnits
	}
	return a.with(a.value + b.value), nil
}

func subtract(a, b amount) (amount, error) { return add(a, b.with(-b.value)) }

func multiply(a, b amount) (amount, error) {
	switch {
	case b.unit == noUnit:
		return a.with(a.value * b.value), nil
	case a.unit == noUnit:
		return b.with(a.value * b.value), nil
	}
	return a, errUnits
}

func divide(a, b amount) (amount, error) {
	switch {
	case b.value == 0:
		return a, errByZero
	case a.unit == b.unit:
		return amount{value: a.value / b.value}, nil
	case b.unit == noUnit:
		return a.with(a.value / b.value), nil
	}
	return a, errUnits
}

func modulo(a, b amount) (amount, error) {
	isWhole := a.value == math.Trunc(a.value) && b.value == math.Trunc(b.value)
	switch {
	case a.unit != b.unit:
		return a, errUnits
	case b.value == 0:
		return a, errByZero
	case a.unit != seconds && !isWhole:
		return a, errors.New("modulo takes whole numbers")
	}
	return a.with(math.Mod(a.value, b.value)), nil
}

func sum(operands []any) (any, error) {
	if len(operands) == 0 {
		return nil, errors.New("sum takes at least one item")
	}
	total := operands[0]
	for _, operand := range operands[1:] {
		var err error
		if total, err = arithmetic(add)(total, operand); err != nil {
			return nil, err
		}
	}
	return total, nil
}

func round(number, places float64) (any, error) {
	if places < 0 || places != math.Trunc(places) {
		return nil, errors.New("round takes a whole number of places")
	}
	scale := math.Pow(10, places)
	return math.Round(number*scale) / scale, nil
}
