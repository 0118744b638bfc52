package policy

import (
	"cmp"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/admission/plugin"
)

type validating struct{ bindings }

// NewValidating returns the plugin ValidatingAdmissionPolicy, or nil if the cluster binds none.
func NewValidating(c *plugin.Cluster, programs *Programs) plugin.Validator {
	if loaded := load(c, ValidatingKind, programs); len(loaded.all) > 0 {
		return validating{loaded}
	}
	return nil
}

// Validate checks the object by every binding that matches it.
func (v validating) Validate(r *plugin.Request) (findings []plugin.Finding) {
	for b, m := range v.matching(r) {
		for _, f := range v.failures(r, b, m) {
			outcome := plugin.Denied
			switch {
			case f.Always || slices.Contains(b.Spec.ValidationActions, admissionv1.Deny):
			case slices.Contains(b.Spec.ValidationActions, admissionv1.Warn):
				outcome = plugin.Warned
			default:
				continue // It is only audited.
			}
			if unknown := cmp.Or(f.Unknown, m.Unknown, r.Review(m.Version).Uncertain); unknown != "" {
				findings = append(findings, plugin.Undecided(plugin.AdmissionPolicy, b.policy.title, unknown))
			} else {
				findings = append(findings, b.finding(r, outcome, f))
			}
		}
	}
	return findings
}

func (v validating) failures(r *plugin.Request, b *binding, m match.Match) (failures []expression.Failure) {
	values, unknown, err := v.params.Of(r, b.policy.paramKind(), b.Spec.ParamRef)
	switch {
	case unknown != "":
		return []expression.Failure{{Unknown: unknown}}
	case err != nil && b.policy.Spec.FailsClosed():
		return []expression.Failure{b.misconfigured(err)}
	}
	for _, value := range values {
		failures = append(failures, b.policy.program().Validate(b.input(r, m, value))...)
	}
	return failures
}
