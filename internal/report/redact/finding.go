package redact

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Finding returns the finding that was made of one of a sync's reports, without any Secret's value.
func (r *Redactor) Finding(t *target.Sync, report *analysis.Report, f diag.Finding) diag.Finding {
	s := r.subjectOf(report)
	public := secret.Public{Names: t.Declaration.Name, Source: s.written}
	if f.Resource = r.resource(f.Resource, s.written); f.Resource != nil {
		s.hideInNames(f.Resource)
		public.Names += " " + f.Resource.Namespace + "/" + f.Resource.Name
	}
	inputs := r.untracedInputs(t, report)
	hide := func(text string) string {
		text = inputs.Hide(s.values.Hide(text, secret.Public{}), secret.Public{Names: public.Names})
		return secret.WithoutPasswords(r.hideValues(text, public))
	}
	f.Message, f.Help, f.Effect, f.Group = hide(f.Message), hide(f.Help), hide(f.Effect), hide(f.Group)
	f.Unchecked = r.Hide(f.Unchecked)
	if f.Fix != nil {
		isValue := s.isSecret && !f.Path.HasPrefix(diag.AtLabels)
		if quoted := `"` + f.Fix.Text + `"`; isValue || hide(quoted) != quoted {
			f.Fix = &diag.Fix{Action: f.Fix.Action}
		}
	}
	if path := r.path(f.Path, s); !slices.Equal(path, f.Path) {
		f.Path, f.Fix = path, nil
	}
	// The line to edit may be in a patch or a values file, which does not say that it feeds a Secret.
	if s.isSecret || r.mayShowInput(t, report, f.Excerpt) {
		f.Excerpt = nil
	}
	f.Excerpt = r.excerpt(t, f.Excerpt, secret.Public{Names: public.Names})
	return f
}

// untracedInputs returns the values that a finding may quote, and that go into a render which
// did not show where they end. It returns nil if there are none.
func (r *Redactor) untracedInputs(t *target.Sync, report *analysis.Report) *secret.Values {
	o, declaring := report.Object, t.Declaration.Object
	if o != nil && r.isUntracedInput(report) {
		return secret.NewValues(secret.Quoted, secret.Scalars(o.Tree().At(report.Path)))
	}
	isOnDeclaration := o != nil && o.Object == declaring
	if declaring == nil || isOnDeclaration || !r.hasUnknownSecrets(t) {
		return nil
	}
	return r.inputs.Get(declaring, func() *secret.Values {
		return secret.NewValues(secret.Own, secret.Inputs(declaring.Tree()))
	})
}

// isUntracedInput reports whether a finding's own field gives a value to such a render.
func (r *Redactor) isUntracedInput(report *analysis.Report) bool {
	if o := report.Object; secret.IsInput(o.Kind, report.Path) {
		return !report.NamesObject && !r.renders().succeeded[idOf(o.Object)]
	}
	return isInConfigMapData(report) && r.renders().failedHolders[report.Object.Name]
}

func isInConfigMapData(report *analysis.Report) bool {
	return report.Object.Is(known.ConfigMap) && report.Path.HasPrefix(diag.At("data"))
}

// mayShowInput reports whether an excerpt gives a render a value that may reach a Secret.
// Such a line is shown only where a finding in the render's output was traced to it.
func (r *Redactor) mayShowInput(t *target.Sync, report *analysis.Report, excerpt *diag.Excerpt) bool {
	switch o := report.Object; {
	case excerpt == nil:
		return false
	case o == nil:
		return excerpt.IsInput || r.mayBeHolder(t, report.Doc)
	case !excerpt.IsInput:
		return isInConfigMapData(report) && r.renders().holders[o.Name]
	default:
		isTraced := report.Doc.Rendered && !secret.TakesInputs(o.Kind) && !r.hasUnknownSecrets(t)
		return !isTraced || r.hasCredential(excerpt.Lines[len(excerpt.Lines)-1])
	}
}

// mayBeHolder reports whether a document, which may not parse, may be a ConfigMap that a sync takes values from.
func (r *Redactor) mayBeHolder(t *target.Sync, document *manifest.Document) bool {
	if !secret.IsConfigMap(document.Data) {
		return false
	}
	if t.Package.RenderFailure != nil && t.Declaration.Object != nil {
		return true
	}
	words := strings.FieldsFunc(string(document.Data),
		func(c rune) bool { return strings.ContainsRune(" \t\r\n\"',{}", c) })
	return slices.ContainsFunc(words, func(word string) bool { return r.renders().holders[word] })
}

// excerpt drops an excerpt that shows a value, or just its line of context if that may.
func (r *Redactor) excerpt(t *target.Sync, excerpt *diag.Excerpt, public secret.Public) *diag.Excerpt {
	if excerpt == nil {
		return nil
	}
	last := len(excerpt.Lines) - 1
	own, context := excerpt.Lines[last], strings.Join(excerpt.Lines[:last], "\n")
	unrendered := t.Package.RenderFailure != nil && t.Applier.RendersCharts
	switch {
	case r.hasValue(own, public), unrendered && r.hasCredential(own):
		return nil
	case unrendered, r.hasValue(context, public), r.hasCredential(context):
		return &diag.Excerpt{Lines: []string{own}, Start: excerpt.Start, End: excerpt.End}
	}
	return excerpt
}

func (r *Redactor) hideValues(text string, public secret.Public) string {
	if !r.quotesValue.Get(text, func() bool { return r.values().Hide(text, secret.Public{}) != text }) {
		return text
	}
	return r.values().Hide(text, public)
}

func (r *Redactor) hasValue(line string, public secret.Public) bool {
	return r.showsValue.Get(line, func() bool { return r.InLine(line) }) && r.values().InLine(line, public)
}

func (r *Redactor) hasCredential(line string) bool {
	return r.showsCredential.Get(line, func() bool { return secret.HasCredential(line) })
}
