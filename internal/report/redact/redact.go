// Package redact takes Secrets' values out of findings. Every finding passes
// through it on its way to a format, a baseline or the function's results, so
// a check that quotes too much leaks nothing.
package redact

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Redactor serves the findings of one sync. It is safe for concurrent use.
type Redactor struct {
	// secrets are the values of all the sync's Secrets, which a build or a policy may carry elsewhere.
	secrets func() values
	// unrendered is set if a chart failed to render, so that its Secrets are not known.
	unrendered bool
	// subjects maps the object or document of a finding to the function that returns its *subject.
	subjects sync.Map
}

// subject is what must not be shown of the object or document that a finding is about.
type subject struct {
	texts *texts
	keys  map[string]bool
	// isSecret is unset if it holds a Secret at most.
	isSecret bool
}

// New returns the redactor for a sync.
func New(t *target.Sync) *Redactor {
	return &Redactor{
		secrets:    sync.OnceValue(func() values { return valuesOf(t) }),
		unrendered: t.Package.RenderFailure != nil && t.Applier.RendersCharts,
	}
}

// Finding returns the finding that was made of a report, without any Secret's value.
func (r *Redactor) Finding(f diag.Finding, report *analysis.Report) diag.Finding {
	own := r.subjectOf(report)
	hide := func(text string) string {
		return r.secrets().inMessages.hide(own.texts.hide(text, nil), func(found string) bool {
			return isWrittenIn(report.Doc, strings.Trim(found, `"`))
		})
	}
	f.Message, f.Help, f.Effect, f.Group = hide(f.Message), hide(f.Help), hide(f.Effect), own.texts.hide(f.Group, nil)
	if f.Fix != nil && own.isSecret && !f.Path.HasPrefix(diag.AtLabels) || f.Fix != nil && hide(f.Fix.Text) != f.Fix.Text {
		f.Fix = &diag.Fix{Action: f.Fix.Action}
	}
	if slices.ContainsFunc(f.Path, func(step diag.Step) bool { return !step.InList && own.keys[step.Key] }) {
		f.Path, f.Fix = slices.Clone(f.Path), nil
		for i, step := range f.Path {
			if !step.InList && own.keys[step.Key] {
				f.Path[i].Key = secret.Hidden
			}
		}
	}
	if f.Resource != nil {
		f.Resource = new(*f.Resource)
		for _, text := range []*string{&f.Resource.APIVersion, &f.Resource.Kind, &f.Resource.Namespace, &f.Resource.Name} {
			if strings.ContainsAny(*text, " \n") {
				*text = own.texts.hide(*text, nil)
			}
		}
	}
	// The line to edit may be in a patch or a values file, which does not say that it feeds a Secret.
	if own.isSecret {
		f.Excerpt = nil
	}
	f.Excerpt = r.excerpt(f.Excerpt)
	return f
}

// excerpt drops an excerpt that shows a value, or just its line of context if that may.
func (r *Redactor) excerpt(excerpt *diag.Excerpt) *diag.Excerpt {
	if excerpt == nil {
		return nil
	}
	last := len(excerpt.Lines) - 1
	own, context := excerpt.Lines[last], strings.Join(excerpt.Lines[:last], "\n")
	switch secrets := r.secrets(); {
	case secrets.inMessages.isIn(own) || r.unrendered && secret.HasCredential(own):
		return nil
	case r.unrendered || secrets.all.isIn(context) || secret.HasCredential(context):
		return &diag.Excerpt{Lines: []string{own}, Start: excerpt.Start, End: excerpt.End}
	}
	return excerpt
}

// isWrittenIn reports whether a text stands in a document that is no secret, so that hiding it would hide nothing.
func isWrittenIn(document *manifest.Document, text string) bool {
	if document == nil {
		return false
	}
	if written := document.Written(); written != nil {
		document = written.Doc
	}
	return document.Line > 0 && bytes.Contains(document.Data, []byte(text)) && !document.MayHoldSecret()
}

func (r *Redactor) subjectOf(report *analysis.Report) *subject {
	type key struct {
		object   *target.Object
		document *manifest.Document
	}
	find, _ := r.subjects.LoadOrStore(key{report.Object, report.Doc}, sync.OnceValue(func() *subject { return newSubject(report) }))
	return find.(func() *subject)()
}

func newSubject(report *analysis.Report) *subject {
	s := &subject{texts: &texts{}, keys: map[string]bool{}}
	var root *tree.Node
	switch {
	case report.Object != nil:
		root = report.Object.Tree()
	case report.Doc != nil && report.Doc.MayHoldSecret():
		// Of a document that does not parse, findings quote nothing.
		root, _, _ = tree.Parse(report.Doc.Data, tree.YAML11)
	}
	if root == nil {
		return s
	}
	parts := secret.Within(root)
	if s.isSecret = secret.Is(root) || secret.IsDeclaredIn(report.Doc.Data) || report.Doc.MayContinueSecret(); s.isSecret {
		parts = secret.Of(root)
	}
	for _, key := range parts.Keys {
		s.keys[key] = true
		s.texts.add(key, anywhere)
	}
	for _, value := range parts.Values {
		// knvet's own sentences about a Secret have words such as "password" in them.
		if s.isSecret && isWordLike(value) && !strings.Contains(value, " ") {
			s.texts.add(value, inQuotes)
		} else {
			s.texts.add(value, anywhere)
		}
	}
	s.texts.finish()
	return s
}

func isWordLike(text string) bool {
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz./:- ") == ""
}
