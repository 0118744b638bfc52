package redact

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
)

const (
	password = "Kp7mQw2xRt9vLb"
	service  = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n"
	secretOf = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  p: "
)

func document(text string) *manifest.Document {
	return (&manifest.File{Data: []byte(text)}).Documents()[0].Parse(manifest.ParseOptions{})
}

func syncOf(text string) *target.Sync {
	t := &target.Sync{
		Package:     &source.Package{Documents: []*manifest.Document{document(text)}},
		Declaration: &follow.Declaration{},
	}
	t.Applier = &target.Applier{}
	return t
}

// redacted reports a finding on the first object of a sync.
func redacted(r *Redactor, t *target.Sync, f diag.Finding) diag.Finding {
	d := t.Package.Documents[0]
	return r.Finding(t, &analysis.Report{Finding: f, Doc: d, Object: &target.Object{Object: d.Objects[0]}}, f)
}

func TestTheValuesOfOtherSyncsAndOfTheBaseAreHidden(t *testing.T) {
	head := syncOf(service)
	base := []*target.Sync{syncOf(secretOf + "Old4value!")}
	r := New(nil, []*target.Sync{head, syncOf(secretOf + "new-" + password)}, base)
	f := redacted(r, head, diag.Finding{
		Message: "from Old4value! to new-" + password, Help: "keep Old4value!", Effect: "loses Old4value!",
		Path:    diag.At("spec", "Old4value!"),
		Fix:     &diag.Fix{Action: diag.Quote, Text: "Old4value!"},
		Excerpt: &diag.Excerpt{Lines: []string{"a: b", "c: Old4value!"}},
	})
	assert.Equal(t, diag.Finding{
		Message: "from (hidden) to (hidden)", Help: "keep (hidden)", Effect: "loses (hidden)",
		Path: diag.At("spec", "(hidden)"),
	}, f)
}

func TestAnExcerptLosesOnlyTheLineThatHoldsAValue(t *testing.T) {
	head := syncOf(service)
	r := New(nil, []*target.Sync{head, syncOf(secretOf + password)})
	f := redacted(r, head, diag.Finding{Excerpt: &diag.Excerpt{Lines: []string{"a: " + password, "port: x"}, End: 7}})
	assert.Equal(t, &diag.Excerpt{Lines: []string{"port: x"}, End: 7}, f.Excerpt)
}

func TestTheInputsOfAFailedRenderAreHidden(t *testing.T) {
	failed := syncOf(service)
	failed.Declaration.Object = document("apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n" +
		"metadata: {name: web}\nspec: {values: {db: " + password + "}}").Objects[0]
	failed.Package.RenderFailure = &render.Finding{}
	f := diag.Finding{Message: "the chart refuses " + password}
	f = New(nil, []*target.Sync{failed}).Finding(failed, &analysis.Report{Finding: f, Doc: document(service)}, f)
	assert.Equal(t, "the chart refuses (hidden)", f.Message)
}

func TestNotesReasonsAndErrorsAreRedacted(t *testing.T) {
	r := New(nil, []*target.Sync{syncOf(secretOf + password)})
	result := &diag.Result{
		Syncs:     []diag.Sync{{Unchecked: "no https://me:hunter2@example.com"}},
		Changes:   []diag.Change{{Resource: diag.Resource{Name: password}}},
		Unchecked: []diag.UncheckedObjects{{Reason: password}},
		Summary:   diag.Summary{Notes: []string{password}},
	}
	r.Result(result)
	assert.Equal(t, "no https://me:(hidden)@example.com", result.Syncs[0].Unchecked)
	assert.Equal(t, "(hidden)", result.Changes[0].Resource.Name)
	assert.Equal(t, "(hidden)", result.Unchecked[0].Reason)
	assert.Equal(t, []string{"(hidden)"}, result.Summary.Notes)
	assert.EqualError(t, r.Error(errors.New("bad "+password)), "bad (hidden)")
}

func TestAnObjectShowsNoValueInALabelAFlagOrAPatch(t *testing.T) {
	r := New(nil, []*target.Sync{syncOf(secretOf + password + "\n  q: opensesame")})
	for _, text := range []string{
		"kind: Secret\nstringData: {p: &p " + password + "}\nmetadata: {name: db, labels: {a: *p}}",
		"kind: Kustomization\nmetadata: {name: a}\nspec: {patches: [{target: {kind: Secret}, patch: 'value: hunter2'}]}",
	} {
		shown := fmt.Sprint(r.Object(document("apiVersion: v1\n" + text).Objects[0]).Plain())
		assert.NotRegexp(t, password+"|hunter2", shown)
		assert.Contains(t, shown, "(hidden)")
	}
	built := document(service + "spec: {args: [--pw=opensesame]}")
	built.Line, built.File = 0, &manifest.File{}
	assert.Contains(t, fmt.Sprint(r.Object(built.Objects[0]).Plain()), "--pw=(hidden)")
}
