package rego

import (
	"maps"
	"strings"

	celtypes "github.com/google/cel-go/common/types"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
)

// Rego has no unknown value, so a marked string stands for one, and the tracer notes when a policy reads it.
const unknownMark = "\x00unknown: "

func asUnknown(value ast.Value) (what string, is bool) {
	text, _ := value.(ast.String)
	return strings.CutPrefix(string(text), unknownMark)
}

// Value is content in OPA's form.
type Value struct{ term *ast.Term }

// NewValue converts content, in which any value may be plugin.Unknown.
func NewValue(content any) Value { return Value{convert(content, nil, nil)} }

// convert notes the path of each map and list, unless paths is nil.
func convert(content any, path diag.Path, paths map[ast.Value]diag.Path) *ast.Term {
	var term *ast.Term
	switch content := content.(type) {
	case *celtypes.Unknown:
		return ast.StringTerm(unknownMark + plugin.UnknownOf(content))
	case plugin.Content:
		if content == nil {
			return ast.NullTerm()
		}
		fields := make([][2]*ast.Term, 0, len(content))
		for key, value := range content {
			var at diag.Path
			if paths != nil {
				at = path.Key(key)
			}
			fields = append(fields, ast.Item(ast.StringTerm(key), convert(value, at, paths)))
		}
		term = ast.ObjectTerm(fields...)
	case []any:
		items := make([]*ast.Term, len(content))
		for i, item := range content {
			items[i] = convert(item, path.Index(i), paths)
		}
		term = ast.ArrayTerm(items...)
	default:
		value, err := ast.InterfaceToValue(content)
		if err != nil {
			return ast.NullTerm() // Only a number that JSON lacks fails, and the object is refused for that.
		}
		return ast.NewTerm(value)
	}
	if paths != nil {
		paths[term.Value] = path
	}
	return term
}

// Review is input.review, which all constraints share for one object.
type Review struct {
	term *ast.Term
	// paths leads from the top of input.review to each map and list in it, by their identity.
	paths map[ast.Value]diag.Path
}

// NewReview converts what the server shows a webhook.
func NewReview(review *plugin.Review) *Review {
	content := maps.Clone(review.Request)
	content["object"], content["oldObject"], content["namespaceObject"] = review.Object, review.OldObject, review.Namespace
	paths := map[ast.Value]diag.Path{}
	return &Review{convert(content, nil, paths), paths}
}

func (r *Review) pathOf(value ast.Value) (path diag.Path, found bool) {
	switch value.(type) {
	case ast.Object, *ast.Array:
		path, found = r.paths[value]
	}
	return path, found
}
