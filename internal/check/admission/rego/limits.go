package rego

import (
	"errors"
	"math"
	"net/netip"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// The limits on one rule and one object. Gatekeeper's webhook has three seconds for all of them.
const (
	maxSteps = 2_000_000
	// deadline only stops a built-in that is slow by itself, so it can allow for a busy machine.
	deadline = 10 * time.Second
	// maxSize bounds the bytes of a string or the items of a list that a built-in makes.
	maxSize = 4 << 20
)

var errTooLarge = errors.New("a value is too large")

// needsTooMuchMemory knows the built-ins whose result can be far larger than their arguments.
func needsTooMuchMemory(event *topdown.Event, call *ast.Expr) bool {
	operand := func(i int) ast.Value {
		if term := call.Operand(i); term != nil {
			return event.Plug(term).Value
		}
		return ast.Null{}
	}
	number := func(i int) float64 {
		n, _ := operand(i).(ast.Number)
		value, _ := n.Float64()
		return value
	}
	// An item of a list takes many times the memory of a byte.
	const itemBytes = 16
	var bytes float64
	switch call.Operator().String() {
	case ast.NumbersRange.Name:
		bytes = itemBytes * math.Abs(number(1)-number(0))
	case ast.NumbersRangeStep.Name:
		bytes = itemBytes * math.Abs(number(1)-number(0)) / max(number(2), 1)
	case ast.NetCIDRExpand.Name:
		text, _ := operand(0).(ast.String)
		if prefix, err := netip.ParsePrefix(string(text)); err == nil {
			bytes = itemBytes * math.Exp2(float64(prefix.Addr().BitLen()-prefix.Bits()))
		}
	case ast.BitsShiftLeft.Name:
		bytes = number(1)
	case ast.Replace.Name, ast.RegexReplace.Name:
		bytes = size(operand(0)) * size(operand(2))
	case ast.ReplaceN.Name:
		bytes = size(operand(0)) * size(operand(1))
	case ast.Concat.Name:
		bytes = size(operand(1)) + size(operand(0))*items(operand(1))
	case ast.Sprintf.Name, ast.JSONMarshal.Name, ast.YAMLMarshal.Name, ast.Base64Encode.Name, ast.HexEncode.Name:
		bytes = size(operand(0)) + size(operand(1))
	case ast.ArrayConcat.Name:
		bytes = itemBytes * (items(operand(0)) + items(operand(1)))
	}
	return bytes > maxSize
}

func items(value ast.Value) float64 {
	if collection, is := value.(interface{ Len() int }); is {
		return float64(collection.Len())
	}
	return 0
}

// size is about the length of a value's text. It stops counting at maxSize.
func size(value ast.Value) (bytes float64) {
	ast.NewGenericVisitor(func(node any) bool {
		if text, isText := node.(ast.String); isText {
			bytes += float64(len(text))
		} else if _, isTerm := node.(*ast.Term); isTerm {
			bytes++
		}
		return bytes > maxSize
	}).Walk(value)
	return bytes
}
