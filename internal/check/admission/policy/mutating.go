package policy

import (
	"cmp"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/admission/plugin"
)

type mutating struct{ bindings }

// NewMutating returns the plugin MutatingAdmissionPolicy, or nil if the cluster binds none.
func NewMutating(c *plugin.Cluster, programs *Programs) plugin.Mutator {
	if loaded := load(c, MutatingKind, programs); len(loaded.all) > 0 {
		return mutating{loaded}
	}
	return nil
}

// Mutate runs each policy that matches, and then once more those that ask for it if the object has changed.
func (p mutating) Mutate(r *plugin.Request) (findings []plugin.Finding) {
	invoked := map[*binding]bool{}
	for b, m := range p.matching(r) {
		ran, failed := p.invoke(r, b, m)
		invoked[b], findings = ran, append(findings, failed...)
	}
	if len(r.MutatedBy) == 0 || len(findings) > 0 {
		return findings
	}
	for b, m := range p.matching(r) {
		if invoked[b] && b.policy.Spec.ReinvocationPolicy == admissionv1.IfNeededReinvocationPolicy {
			_, failed := p.invoke(r, b, m)
			findings = append(findings, failed...)
		}
	}
	return findings
}

// invoke runs a binding's policy with each of its params, and reports whether the match conditions held for any.
func (p mutating) invoke(r *plugin.Request, b *binding, m match.Match) (ran bool, findings []plugin.Finding) {
	fail := func(f expression.Failure) {
		switch unknown := cmp.Or(f.Unknown, m.Unknown, r.Review(m.Version).Uncertain); {
		case unknown != "":
			r.Uncertain = cmp.Or(r.Uncertain, "what "+b.policy.title+" changes, and so on "+unknown)
		case f.Errored && b.policy.Spec.FailsClosed():
			finding := b.finding(r, plugin.Denied, f)
			// Webhooks and validation come later.
			finding.Missing, finding.Errored = false, false
			finding.BlamePolicy(f.Reason())
			findings = append(findings, finding)
		}
	}
	values, unknown, err := p.params.Of(r, b.policy.paramKind(), b.Spec.ParamRef)
	switch {
	case unknown != "":
		fail(expression.Failure{Unknown: unknown})
	case err != nil:
		fail(b.misconfigured(err))
	}
	program := b.policy.program()
	for _, value := range values {
		matches, condition := program.Matches(b.input(r, m, value))
		if !matches {
			continue
		}
		if condition.Errored || cmp.Or(condition.Unknown, m.Unknown, r.Review(m.Version).Uncertain) != "" {
			fail(condition)
			continue
		}
		ran = true
		for i := range program.MutationCount() {
			if f, done := program.Mutate(r, b.policy.title, i, b.input(r, m, value)); !done {
				fail(f)
			}
		}
	}
	return ran, findings
}
