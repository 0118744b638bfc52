package rego

import (
	"math"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/knvet/knvet/internal/support/budget"
)

// measure describes an argument of the named built-in, as its cost reads it.
func (t *tracer) measure(builtin string, value ast.Value) budget.Argument {
	argument := budget.Argument{Size: t.size(value)}
	switch value := value.(type) {
	case ast.Number:
		argument.Items = argument.Size
		argument.Number, _ = value.Float64()
	case ast.String:
		argument.Items = argument.Size
		switch builtin {
		case ast.Sprintf.Name:
			argument.Items = float64(strings.Count(string(value), "%")) + widths(string(value))
		case ast.NetCIDRExpand.Name:
			argument.Number = addresses(string(value))
		}
	case *ast.Array:
		argument.Items = float64(value.Len())
		if builtin == ast.JSONPatch.Name {
			argument.Number = float64(strings.Count(value.String(), `"copy"`))
		}
	case interface{ Len() int }:
		argument.Items = float64(value.Len())
	}
	return argument
}

var wideVerb = regexp.MustCompile(`%[-+# 0-9.\[\]]*(\d{4}|\*)`)

// widths allows for verbs that pad their argument to the widest that Go allows.
func widths(format string) float64 {
	return 1e6 * float64(len(wideVerb.FindAllStringIndex(format, -1)))
}

func addresses(cidr string) float64 {
	prefix, err := netip.ParsePrefix(cidr)
	if err != nil {
		return 0
	}
	return math.Exp2(float64(prefix.Addr().BitLen() - prefix.Bits()))
}

// size is about the length of a value's text. It remembers each collection, since one may hold another many times over.
func (t *tracer) size(value ast.Value) (size float64) {
	add := func(term *ast.Term) { size += budget.ItemSize + t.size(term.Value) }
	var addAll func()
	switch value := value.(type) {
	case ast.String:
		return float64(len(value))
	case ast.Number:
		return digits(string(value))
	case *ast.Array:
		addAll = func() { value.Foreach(add) }
	case ast.Set:
		addAll = func() { value.Foreach(add) }
	case ast.Object:
		addAll = func() {
			value.Foreach(func(key, field *ast.Term) {
				add(key)
				add(field)
			})
		}
	default:
		return 1
	}
	if _, measured := t.sizes[value]; !measured {
		addAll()
		t.sizes[value] = size
	}
	return t.sizes[value]
}

// digits counts those of a number that is written out, as OPA does to calculate with it.
func digits(number string) float64 {
	_, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	zeros, _ := strconv.ParseFloat(exponent, 64)
	return float64(len(number)) + math.Abs(zeros)
}
