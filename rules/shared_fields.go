package rules

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// What several rules ask of a field.

const (
	subdomainShape = "at most 253 lower-case letters, digits, dashes and dots, " +
		"with a letter or digit at each end and around each dot"
	labelShape = "at most 63 lower-case letters, digits and dashes, with a letter or digit at each end"
)

const validSelector = "use valid label keys and values, with In or NotIn and values, or Exists or DoesNotExist and none"

func selectorProblem(err error) string {
	problem, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "values: Invalid value: null: "), " (e.g.")
	return problem
}

type repoSpec struct {
	Version string `json:"version"`
}

func specOf[Spec any](object *target.Object) (spec Spec, err error) {
	err = object.Tree().Get("spec").Decode(&spec)
	return spec, err
}

func undecodable(object *target.Object, err error) diag.Finding {
	f := diag.Finding{
		Path:    diag.At("spec"),
		Message: "the spec of " + object.String() + " does not decode: " + err.Error(),
		Help:    "correct that value",
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		f.Path = f.Path.Key(strings.FieldsFunc(mismatch.Field, func(r rune) bool { return r == '.' })...)
		wanted := cmp.Or(map[string]string{
			"struct": "map", "slice": "list", "bool": "boolean", "int64": "number", "float64": "number",
		}[mismatch.Type.Kind().String()], mismatch.Type.Kind().String())
		found := cmp.Or(map[string]string{
			"object": "map", "array": "list", "bool": "boolean",
		}[mismatch.Value], mismatch.Value)
		if exact := findMistyped(object.Tree(), nil, f.Path, "a "+found); exact != nil {
			f.Path = exact
		}
		f.Message, f.Help = fmt.Sprintf("%s is a %s, where a %s belongs", f.Path, found, wanted), "write it as a "+wanted
		if wanted == "string" {
			f.Help += ", in quotes"
		}
	}
	return f
}

// findMistyped completes the decoder's path, which lacks positions in lists and the keys of open maps.
func findMistyped(node *tree.Node, at, rest diag.Path, found string) diag.Path {
	if len(rest) == 0 && node.Kind().String() == found {
		return at
	}
	if len(rest) > 0 && node.Get(rest[0].Key) != nil {
		return findMistyped(node.Get(rest[0].Key), at.Key(rest[0].Key), rest[1:], found)
	}
	for i := range node.Children {
		next := at.Key(node.Children[i].Key)
		if node.Kind() == tree.List {
			next = at.Index(i)
		}
		if exact := findMistyped(&node.Children[i], next, rest, found); exact != nil {
			return exact
		}
	}
	return nil
}

// quoting returns the fix that makes a string of a bare number or boolean, if the node is one.
func quoting(node *tree.Node) *diag.Fix {
	if !node.IsSet() || !node.Bare {
		return nil
	}
	return &diag.Fix{Action: diag.Quote, Text: node.Text}
}
