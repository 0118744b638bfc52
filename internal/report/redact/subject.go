package redact

import (
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
)

type subjectKey struct {
	object   *manifest.Object
	document *manifest.Document
}

// subject is what may and may not be shown of the object or document that a finding is about.
type subject struct {
	values *secret.Values
	// keys are values that have become keys.
	keys map[string]bool
	// isSecret is unset if it holds a Secret at most.
	isSecret bool
	// written gives the part of its source that is in plain sight, which matters only if a value shows.
	written func() []byte
}

func (r *Redactor) subjectOf(report *analysis.Report) *subject {
	key := subjectKey{document: report.Doc}
	if report.Object != nil {
		key.object = report.Object.Object
	}
	return r.subjects.Get(key, func() *subject { return r.newSubject(report) })
}

// aboveSchemas is the depth of a CRD's versions. What lies below them may take megabytes, and holds no Secret.
const aboveSchemas = 3

func (r *Redactor) newSubject(report *analysis.Report) *subject {
	s := &subject{keys: map[string]bool{}, written: r.writtenOf(report.Doc)}
	var root *tree.Node
	switch {
	case report.Object != nil && report.Object.Is(known.CRD):
		root = report.Object.Content().UnpackTo(aboveSchemas)
	case report.Object != nil:
		root = report.Object.Tree()
	case report.Doc != nil && report.Doc.MayHoldSecret():
		// Of a document that does not parse, findings quote nothing.
		root, _, _ = tree.Parse(report.Doc.Data, tree.YAML11)
	}
	parts := secret.Within(root)
	if root != nil {
		s.isSecret = secret.Is(root) || r.isOfSecret(report.Doc)
	}
	if s.isSecret {
		parts = secret.Of(root)
	}
	for _, key := range parts.Keys {
		s.keys[key] = true
	}
	s.values = parts.Set()
	return s
}

// isOfSecret searches a document once, though it may be a List of thousands.
func (r *Redactor) isOfSecret(document *manifest.Document) bool {
	return r.ofSecret.Get(document, func() bool {
		return secret.IsDeclaredIn(document.Data) || document.MayContinueSecret()
	})
}

// hideInNames is for a line that has lost its key, and so continues a name after a space.
func (s *subject) hideInNames(ref *diag.Resource) {
	for _, name := range []*string{&ref.APIVersion, &ref.Kind, &ref.Namespace, &ref.Name} {
		if strings.ContainsAny(*name, " \n") {
			*name = s.values.Hide(*name, secret.Public{})
		}
	}
}

// sourceKey has no document for all of a template.
type sourceKey struct {
	file     *manifest.File
	document *manifest.Document
}

func (r *Redactor) writtenOf(document *manifest.Document) func() []byte {
	return sync.OnceValue(func() []byte { return r.plainSource(document) })
}

// plainSource returns a document as it is written, or its template, unless that may hold a Secret's value.
func (r *Redactor) plainSource(document *manifest.Document) []byte {
	if document == nil {
		return nil
	}
	if written := document.Written(); written != nil {
		document = written.Doc
	}
	key := sourceKey{document.File, document}
	if document.Line == 0 {
		key.document, document = nil, &manifest.Document{Data: document.File.Data}
	}
	return r.sources.Get(key, func() []byte {
		if document.MayHoldSecret() {
			return nil
		}
		return secret.WithoutInputs(document.Data)
	})
}
