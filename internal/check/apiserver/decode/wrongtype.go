package decode

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/quantity"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// wrongType reports the node in hand, and decodes what it probably means.
func (d *Decoder) wrongType(n *tree.Node, s *Shape, target reflect.Value) {
	path := d.path()
	if d.guessing {
		d.badGuesses++
	} else {
		d.add(WrongTypeFault(path, n, s.Name, api.HidesValue(d.Request, path)))
	}
	if d.coerce(n, s, target) {
		d.Masked.Add(path, Subtree)
	} else {
		d.Masked.AddUnknown(path)
	}
}

func (d *Decoder) coerce(n *tree.Node, s *Shape, target reflect.Value) bool {
	switch {
	case !target.IsValid():
		return false
	case s.Form == List:
		return d.guess(func() { d.decodeList([]tree.Node{*n}, s, target) })
	case s.Name == release.String && api.IsScalar(n):
		target.SetString(n.Text)
		return true
	case s.Name == release.Int32 || s.Name == release.Int64:
		value, err := strconv.ParseInt(n.Text, 10, 32)
		if err != nil {
			value = 1 // Zero would be replaced by a default, or count as missing.
		}
		target.SetInt(value)
		return err == nil
	case s.Name == release.Bool:
		value, err := strconv.ParseBool(n.Text)
		target.SetBool(value)
		return err == nil
	}
	return false
}

// WrongTypeFault explains a node that is not of the wanted type, without its value if that is hidden.
func WrongTypeFault(path diag.Path, n *tree.Node, wanted release.Type, hidden bool) api.Fault {
	name, got := api.NameOf(path), n.Kind().String()
	if api.IsScalar(n) && !hidden {
		got = "the " + strings.TrimPrefix(got, "a ") + " " + api.Show(n)
	}
	fault := api.Fault{Reason: api.WrongType, Finding: diag.Finding{Path: path}}
	switch {
	case wanted == release.String && api.IsScalar(n):
		return Unquoted(path, n, hidden)
	case wanted == release.Quantity && quantity.IsTooLong(strings.Trim(n.Str(), " ")):
		fault.Message = name + " " + quantity.ErrTooLong.Error()
	case wanted == release.Bytes:
		fault.Message = name + " is not base64 text"
		if len(path) == 2 && path[0].Key == "data" {
			fault.Help = "encode the value with base64, padding included, or move it to stringData as plain text"
			return fault
		}
	default:
		fault.Message = fmt.Sprintf("%s must be %s, not %s", name, describe(wanted), got)
	}
	if fault.Help = retypeHelp(n, wanted); name == "matchLabels" && n.Kind() == tree.Map {
		fault.Help = "this selector is a plain map: put the labels directly under it"
	}
	return fault
}

// Unquoted returns the fault of a number or a boolean that must be a string. If hidden is set, it quotes no value.
func Unquoted(path diag.Path, n *tree.Node, hidden bool) api.Fault {
	fault := api.Fault{Reason: api.WrongType, Finding: diag.Finding{Path: path, Help: "put the value in quotes"}}
	written, read := "value", n.Kind().String()
	if !hidden {
		written, read = api.Show(n), fmt.Sprintf("the %s %v", strings.TrimPrefix(read, "a "), n.Plain())
		fault.Help += ": " + strconv.Quote(written)
	}
	fault.Message = fmt.Sprintf("%s must be a string, but YAML reads the bare %s as %s", api.NameOf(path), written, read)
	if n.Bare {
		if fault.Fix = (&diag.Fix{Action: diag.Quote}); !hidden {
			fault.Fix.Text = n.Text
		}
	}
	return fault
}

func describe(t release.Type) string {
	if element, is := t.ListOf(); is {
		if element == release.String {
			return "a list of strings"
		}
		return "a list"
	}
	switch t {
	case release.String:
		return "a string"
	case release.Bool:
		return "true or false"
	case release.Int32, release.Int64:
		return "a whole number"
	case release.Number:
		return "a number"
	case release.IntOrString:
		return "a whole number or a string"
	case release.Quantity:
		return "a quantity"
	case release.Time, release.MicroTime:
		return "a time"
	}
	return "a map"
}

func retypeHelp(n *tree.Node, wanted release.Type) string {
	element, isList := wanted.ListOf()
	_, numberError := strconv.ParseFloat(n.Str(), 64)
	isNumber := wanted == release.Int32 || wanted == release.Int64 || wanted == release.Number
	switch {
	case wanted == release.Quantity:
		return "write a number and perhaps a suffix, with no space and no B: m, k, M, G, T, Ki, Mi, Gi or Ti, as in 500m or 2Gi"
	case wanted == release.Bytes:
		return "encode the value with base64, padding included"
	case wanted == release.Time:
		return "write it as 2006-01-02T15:04:05Z"
	case wanted == release.MicroTime:
		return "write it with six decimals, as 2006-01-02T15:04:05.000000Z"
	case isNumber && numberError == nil, wanted == release.Bool && (n.Str() == "true" || n.Str() == "false"):
		return "remove the quotes"
	case wanted == release.Bool && tree.IsBooleanWord(n.Str()):
		// Not every applier takes a bare yes for a boolean.
		return "write true or false, without quotes"
	case wanted == release.Bool:
		return "write true or false"
	case n.Kind() == tree.Int && (isNumber || wanted == release.IntOrString):
		return "use a number up to 2147483647"
	case isList && element == "core.v1.EnvVar":
		return "write each variable as an item with a name and a value: - {name: MODE, value: fast}"
	case isList:
		return "write each item on a line of its own, after a dash"
	case wanted == release.String && n.Kind() == tree.Map:
		return "put the text in quotes or under |, or YAML takes its colons and braces for a map"
	case wanted == "core.v1.LocalObjectReference":
		return "write it as a map with a name: {name: NAME}"
	case describe(wanted) == "a map" && n.Kind() == tree.List:
		return "remove the dashes, and write key: value lines"
	case describe(wanted) == "a map":
		return "write key: value lines under it, with a space after each colon"
	}
	return "write " + describe(wanted) + " here"
}
