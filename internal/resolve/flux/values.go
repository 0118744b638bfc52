package flux

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// findValues layers the values as helm-controller does: valuesFrom in order, then
// values, and last the entries that have a targetPath. A Secret's are never read.
func (r *release) findValues(ctx follow.Context) {
	var layers, targeted []helm.Values
	for i, entry := range r.spec.Get("valuesFrom").Items() {
		id, target := HolderID(r.Object, &entry), entry.Get("targetPath").Str()
		values := helm.Values{Target: target, Field: helm.Field{Path: diag.At("data", cmp.Or(entry.Get("valuesKey").Str(), "values.yaml"))}}
		if id.GroupKind == known.ConfigMap {
			values.Field.Object = ctx.Find(id)
		}
		switch text := textAt(values.Field); {
		case text != nil && !manifest.IsCiphertext(text):
			r.placeholders = append(r.placeholders, declaringOf(values.Field.Object).placeholders()...)
			if target != "" && entry.Get("literal").Bool() {
				values.Text = []byte(`"` + text.Str() + `"`)
			}
		case target != "":
			placeholder := "${" + id.Name + "}"
			values.Field, values.Text = helm.Field{Object: r.Object, Path: atSpec.Key("valuesFrom").Index(i)}, []byte(placeholder)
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
	if inline := atSpec.Key("values"); r.unknown.Covers(inline) {
		r.missing = "a variable"
	} else if r.spec.Get("values").Fields() != nil {
		layers = append(layers, helm.Values{Field: helm.Field{Object: r.Object, Path: inline}})
	}
	if r.chart.Values = slices.Concat(layers, targeted); r.missing != "" || len(r.placeholders) > 0 {
		r.chart.Known = helm.SomeValues
	}
}

// textAt returns nil if the object is not at hand, lacks the key, or gets its content elsewhere.
func textAt(f helm.Field) *tree.Node {
	if f.Object == nil || isFilledElsewhere(f.Object) {
		return nil
	}
	return f.Object.Tree().At(f.Path)
}

// allowForMissingValues makes a warning of each error that values which are not at hand could mend.
// They cannot mend what the HelmRelease itself sets, nor a line of a template that has no action.
func (r *release) allowForMissingValues(document *manifest.Document) func(diag.Diagnostic) diag.Diagnostic {
	objects := sync.OnceValue(func() []*manifest.Object { return document.Parse(applier.Helm.Parse).Objects })
	return func(f diag.Diagnostic) diag.Diagnostic {
		if f.Severity != diag.Error || len(objects()) == 1 && r.isSettled(objects()[0], f.Path) {
			return f
		}
		f.Severity, f.Help = diag.Warning, f.Help+"; the values of "+r.missing+" are not at hand, and may mend it"
		return f
	}
}

func (r *release) isSettled(o *manifest.Object, path diag.Path) bool {
	site := o.Site(path)
	lines := bytes.Split(site.Doc.Data, []byte("\n"))
	switch {
	case !o.Tree().At(path).IsSet() || site.At.Line < 1 || int(site.At.Line) > len(lines):
		return false
	case site.Doc.File.Path == r.Site(atSpec).Doc.File.Path:
		// What has no line of its own is reported at the field that names the chart.
		return site.At != r.Site(r.chart.Declared.Path).At
	default:
		return strings.Contains(site.Doc.File.Path, "/templates/") && !bytes.Contains(lines[site.At.Line-1], []byte("{{"))
	}
}
