package flux

import (
	"cmp"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// findValues layers the values as helm-controller does: valuesFrom in order, and then values.
// A Secret's are never read.
func (r *release) findValues(ctx follow.Context) {
	var last []helm.Values
	for _, entry := range r.spec.ValuesFrom {
		values, found := r.valuesFrom(ctx, entry)
		if !found {
			continue
		}
		// A targetPath that leads into a map or a list of spec.values changes that in place.
		end := strings.IndexAny(entry.TargetPath, ".[")
		if end > 0 && r.spec.Values.Get(entry.TargetPath[:end]).IsSet() {
			last = append(last, values)
		} else {
			r.chart.Values = append(r.chart.Values, values)
		}
	}
	if inline := r.spec.Values.Path; r.unknown.Covers(inline) {
		r.missing = "a variable"
	} else if r.spec.Values.Fields() != nil {
		r.chart.Values = append(r.chart.Values, helm.Values{Field: helm.Field{Object: r.Object, Path: inline}})
	}
	r.chart.Values = append(r.chart.Values, last...)
	if r.missing != "" || len(r.placeholders) > 0 {
		r.chart.Known = helm.SomeValues
	}
}

func (r *release) valuesFrom(ctx follow.Context, entry valuesRef) (_ helm.Values, found bool) {
	id, key := entry.id(r.Object), cmp.Or(entry.ValuesKey, "values.yaml")
	values := helm.Values{
		Field: helm.Field{Path: diag.At("data", key)}, Target: entry.TargetPath, Form: sdk.Set, FirstDocument: true,
	}
	if id.GroupKind == known.ConfigMap {
		values.Field.Object = ctx.Find(id)
	}
	switch text := textAt(values.Field); {
	case text != nil && !manifest.IsCiphertext(text):
		r.placeholders = append(r.placeholders, declaringOf(values.Field.Object).placeholders()...)
		if entry.TargetPath != "" {
			values.Form, values.Text = targetValue(text.Text, entry.Literal)
		}
	case text == nil && values.Field.Object != nil && !isFilledElsewhere(values.Field.Object):
		// The ConfigMap lacks the key, which is a finding of its own unless the entry is optional.
		return values, false
	case entry.TargetPath != "":
		placeholder := "${" + id.Name + "}"
		values.Field, values.Text = helm.Field{Object: r.Object, Path: entry.Self.Path}, []byte(placeholder)
		r.placeholders = append(r.placeholders, placeholder)
	default:
		r.missing = id.Kind + " " + id.Name
		return values, false
	}
	return values, true
}

// targetValue takes text in quotes for a string, and any other as --set would.
func targetValue(text string, literal bool) (sdk.Form, []byte) {
	isIn := func(quote string) bool { return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) }
	switch {
	case literal:
		return sdk.SetFile, []byte(text)
	case isIn(`'`) || isIn(`"`):
		return sdk.SetString, []byte(strings.Trim(text, `'"`))
	default:
		return sdk.Set, []byte(text)
	}
}

// textAt returns nil if the object is not available, lacks the key, or gets its content elsewhere.
func textAt(f helm.Field) *tree.Node {
	if f.Object == nil || isFilledElsewhere(f.Object) {
		return nil
	}
	return f.Object.Tree().At(f.Path)
}
