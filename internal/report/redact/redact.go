// Package redact takes Secrets' values out of all that a run reports. Every finding, note and error passes
// through it on its way to a format, a baseline or the function's results, so a check that quotes too much
// leaks nothing. Package secret says what a value is, and finds it in a text.
package redact

import (
	"errors"
	"slices"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/internal/support/store"
)

// Redactor serves one run. It is safe for concurrent use.
type Redactor struct {
	// values are those of all the run's Secrets, which a build, a variable or a policy may carry anywhere.
	values  func() *secret.Values
	renders func() renders
	// These are kept for the run, since many syncs may come from one document.
	subjects memo.Map[subjectKey, *subject]
	ofSecret memo.Map[*manifest.Document, bool]
	sources  memo.Map[sourceKey, []byte]
	inputs   memo.Map[*manifest.Object, *secret.Values]
	// These are by text, since many findings have the same help or the same line.
	quotesValue, showsValue, showsCredential memo.Map[string, bool]
	// So are these, since objects repeat most of their keys and values.
	scalarHasValue, namesCredential memo.Map[string, bool]
	incomplete                      memo.Map[*target.Sync, bool]
}

// New returns the redactor for the syncs of a run. For a change, give it the head's and then the base's.
// It reads nothing until there is something to redact.
func New(results *store.Store, sides ...[]*target.Sync) *Redactor {
	r := &Redactor{}
	r.values = sync.OnceValue(func() *secret.Values {
		bySide := parallel.Map(sides, func(side []*target.Sync) []string { return valuesOf(results, side) })
		return secret.NewValues(secret.Elsewhere, slices.Concat(bySide...))
	})
	r.renders = sync.OnceValue(func() renders { return r.rendersOf(slices.Concat(sides...)) })
	return r
}

// Result redacts all of a result but its findings, which have passed through Finding.
func (r *Redactor) Result(result *diag.Result) {
	result.Secrets = r
	for i, note := range result.Summary.Notes {
		result.Summary.Notes[i] = r.Hide(note)
	}
	for i, s := range result.Syncs {
		result.Syncs[i].Unchecked, result.Syncs[i].Help = r.Hide(s.Unchecked), r.Hide(s.Help)
	}
	for _, changes := range [][]diag.Change{result.Changes, result.Orphaned} {
		for i, change := range changes {
			changes[i].Resource = *r.resource(&change.Resource, nil)
		}
	}
	for i, s := range result.Uncompared {
		result.Uncompared[i].Reason = r.Hide(s.Reason)
	}
	for i, group := range result.Unchecked {
		result.Unchecked[i].Reason = r.Hide(group.Reason)
		for j, object := range group.Objects {
			group.Objects[j].Resource = r.resource(object.Resource, nil)
		}
	}
}

// Error redacts an error that ends the run. It may be nil.
func (r *Redactor) Error(err error) error {
	if err == nil {
		return nil
	}
	if text := r.Hide(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

// InLine implements diag.Secrets.
func (r *Redactor) InLine(line string) bool { return r.values().InLine(line, secret.Public{}) }

// Hide implements diag.Secrets.
func (r *Redactor) Hide(text string) string {
	if text == "" {
		return ""
	}
	return secret.WithoutPasswords(r.hideValues(text, secret.Public{}))
}

// resource hides a name that is, or has swallowed, a value. written gives the object's source, and may be nil.
func (r *Redactor) resource(ref *diag.Resource, written func() []byte) *diag.Resource {
	if ref == nil {
		return nil
	}
	hidden := *ref
	for _, name := range []*string{&hidden.APIVersion, &hidden.Kind, &hidden.Namespace, &hidden.Name} {
		*name = r.name(*name, written)
	}
	return &hidden
}

// name leaves an ordinary name as it is, though a Secret has it too: an address in one names a Service.
func (r *Redactor) name(name string, written func() []byte) string {
	if secret.IsOrdinaryName(name) {
		return name
	}
	hidden := r.Hide(name)
	if hidden != name && (secret.Public{Source: written}).IsWritten(name) {
		return secret.WithoutPasswords(name)
	}
	return hidden
}

// path hides the keys that are values.
func (r *Redactor) path(path diag.Path, s *subject) diag.Path {
	hidden := slices.Clone(path)
	for i, step := range path {
		switch {
		case step.InList:
		case s.keys[step.Key]:
			hidden[i].Key = secret.Hidden
		default:
			hidden[i].Key = r.name(step.Key, s.written)
		}
	}
	return hidden
}
