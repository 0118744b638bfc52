package flux

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// findValues layers the values as helm-controller does: valuesFrom in order, then
// values, and last the entries that have a targetPath. A Secret's are never read.
func (r *release) findValues(ctx follow.Context) {
	var layers, targeted []helm.Values
	for _, entry := range r.spec.ValuesFrom {
		id, target := entry.id(r.Object), entry.TargetPath
		key := cmp.Or(entry.ValuesKey, "values.yaml")
		values := helm.Values{Target: target, Field: helm.Field{Path: diag.At("data", key)}}
		if id.GroupKind == known.ConfigMap {
			values.Field.Object = ctx.Find(id)
		}
		switch text := textAt(values.Field); {
		case text != nil && !manifest.IsCiphertext(text):
			r.placeholders = append(r.placeholders, declaringOf(values.Field.Object).placeholders()...)
			if target != "" && entry.Literal {
				values.Text = []byte(`"` + text.Str() + `"`)
			}
		case target != "":
			placeholder := "${" + id.Name + "}"
			values.Field, values.Text = helm.Field{Object: r.Object, Path: entry.Self.Path}, []byte(placeholder)
			r.placeholders = append(r.placeholders, placeholder)
		default:
			r.missing = id.Kind + " " + id.Name
			continue
		}
		if target == "" {
			layers = append(layers, values)
		} else {
			targeted = append(targeted, values)
		}
	}
	if inline := r.spec.Values.Path; r.unknown.Covers(inline) {
		r.missing = "a variable"
	} else if r.spec.Values.Fields() != nil {
		layers = append(layers, helm.Values{Field: helm.Field{Object: r.Object, Path: inline}})
	}
	if r.chart.Values = slices.Concat(layers, targeted); r.missing != "" || len(r.placeholders) > 0 {
		r.chart.Known = helm.SomeValues
	}
}

// textAt returns nil if the object is not available, lacks the key, or gets its content elsewhere.
func textAt(f helm.Field) *tree.Node {
	if f.Object == nil || isFilledElsewhere(f.Object) {
		return nil
	}
	return f.Object.Tree().At(f.Path)
}
