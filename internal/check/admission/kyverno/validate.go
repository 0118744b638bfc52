package kyverno

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/kyverno/library"
	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/kube/known"
)

// applyOne is the value of applyRules with which a policy stops at the first rule that applies.
const applyOne = "One"

func (p *rulePolicy) validate(e *evaluation) (verdicts []verdict) {
	// reached is maybe once an earlier rule may have ended the policy.
	reached := certainly(true)
	for _, r := range p.rules {
		applies := p.validates(r, e).and(reached)
		if applies.truth == no {
			continue
		}
		v := r.validate(e)
		if (v.status == pattern.Error || v.failsOpen) && !p.failsClosed() {
			continue
		}
		if p.ApplyRules == applyOne && v.status == pattern.Undecided {
			reached = unless(v.message)
		} else if p.ApplyRules == applyOne && v.status != pattern.Skip {
			reached = applies.not()
		}
		if v = v.given(applies); v.objects() {
			v.rule = r.Name
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

// validates says whether a rule is enforced on the object. One that only audits is not evaluated.
func (p *rulePolicy) validates(r *rule, e *evaluation) answer {
	if r.Validate == nil && len(r.Images) == 0 {
		return certainly(false)
	}
	applies, enforced := r.selects(e.subject), certainly(false)
	if applies.truth == no {
		return applies
	}
	if r.Validate != nil {
		enforced = p.enforces(r.Validate.enforcement, e)
	}
	for _, verification := range r.Images {
		enforced = enforced.or(p.enforces(verification.enforcement, e))
	}
	if enforced.truth == no {
		return enforced
	}
	return applies.and(enforced).and(p.admits(e))
}

// validate also lets pass what an exception covers, and what already broke the rule before an update.
func (r *rule) validate(e *evaluation) verdict {
	v := r.evaluate(e)
	if !v.objects() {
		return v
	}
	exempt, _ := e.exemption(r)
	v = v.given(exempt.not())
	allowsExisting := r.Validate != nil && r.Validate.CEL == nil && !isFalse(r.Validate.AllowExisting)
	if !v.objects() || v.status == pattern.Error || e.Old == nil || !allowsExisting {
		return v
	}
	before := *e
	before.subject = &subject{Request: e.Previous()}
	if before.review() == nil {
		return v
	}
	switch old := r.evaluate(&before).given(r.selects(before.subject)); old.status {
	case pattern.Fail:
		return skipped
	case pattern.Undecided:
		return old
	}
	return v
}

func (r *rule) evaluate(e *evaluation) verdict {
	return e.guarded(r.guard, e.scope(), func(scope *variable.Scope) verdict {
		switch {
		case r.Validate == nil:
			return r.verifyImages(e)
		case r.Validate.Manifests != nil:
			return undecided("the signature of the manifest")
		case r.Validate.PodSecurity != nil:
			return r.checkPodSecurity(e)
		case r.Validate.CEL != nil:
			return r.checkCEL(e)
		}
		c := checker{evaluation: e, message: r.Validate.Message, target: e.object(), template: r.template}
		return c.check(&r.Validate.check, scope)
	})
}

// guarded runs the body of a rule or loop with its context, if the preconditions may hold.
func (e *evaluation) guarded(g guard, scope *variable.Scope, body func(*variable.Scope) verdict) verdict {
	scope = e.withContext(scope, g.Context)
	result, err := g.Preconditions.Evaluate(scope)
	switch {
	case err != nil:
		v := e.errored(err)
		v.inPreconditions = true
		return v
	case !result.Holds:
		return skipped
	}
	outer := e.applies
	defer func() { e.applies = outer }()
	e.applies = outer.and(unless(result.Unknown))
	return body(scope).given(unless(result.Unknown))
}

func (r *rule) checkCEL(e *evaluation) verdict {
	var kind schema.GroupVersionKind
	if written := r.Validate.CEL.ParamKind; written != nil {
		kind = schema.FromAPIVersionAndKind(written.APIVersion, written.Kind)
	}
	values, unknown, err := e.params.Of(e.Request, kind, r.Validate.CEL.ParamRef)
	switch {
	case unknown != "":
		return undecided(unknown)
	case err != nil:
		return verdict{status: pattern.Error, message: err.Error(), cure: "correct the paramRef, or add the param"}
	case len(r.cel().Faults) > 0:
		return undecided(unknownExpression)
	}
	for _, params := range values {
		in := e.extendedInput(library.Exceptions{})
		in.Params, in.Secret = params, in.Secret || kind.GroupKind() == known.Secret
		failures := r.cel().Validate(in)
		for i := range failures {
			failures[i].Message = cmp.Or(failures[i].Message, r.Validate.Message)
		}
		if v := celVerdict(r.cel(), failures); v.objects() {
			return v
		}
	}
	return verdict{}
}

// verifyImages passes an object that has none of the rule's images.
func (r *rule) verifyImages(e *evaluation) verdict {
	containers := e.containers()
	for _, container := range containers {
		image, unknown := e.imageOf(container)
		covers := func(v imageVerification) bool {
			included := pattern.AnyWildcard(v.Include, image.String()) || pattern.Wildcard(v.Image, image.String())
			return included && !pattern.AnyWildcard(v.Skip, image.String())
		}
		if unknown != "" || slices.ContainsFunc(r.Images, covers) {
			return undecided(library.UnknownRegistry)
		}
	}
	if len(containers) == 0 {
		return undecided(library.UnknownRegistry) // The rule may find images elsewhere.
	}
	return skipped
}
