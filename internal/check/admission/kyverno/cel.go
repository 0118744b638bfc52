package kyverno

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	admissiondefaults "k8s.io/kubernetes/pkg/apis/admissionregistration/v1"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/kyverno/library"
	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// celPolicy is a ValidatingPolicy, MutatingPolicy or ImageValidatingPolicy, or a namespaced one.
type celPolicy struct {
	celSpec
	verifiesImages bool
	// variants holds the policy as it is written, and then as Kyverno adapts it to Pod controllers.
	variants []*variant
}

type celSpec struct {
	expression.Source
	Match   admissionv1.MatchResources     `json:"matchConstraints"`
	Actions []admissionv1.ValidationAction `json:"validationActions"`
	// Targets are other objects, which are changed after admission.
	Targets    *admissionv1.MatchResources `json:"targetMatchConstraints"`
	Evaluation struct {
		Mode      string `json:"mode"`
		Admission struct {
			Enabled *bool `json:"enabled"`
		} `json:"admission"`
	} `json:"evaluation"`
	Autogen struct {
		PodControllers struct {
			Controllers []string `json:"controllers"`
		} `json:"podControllers"`
	} `json:"autogen"`
}

// variant is a policy's expressions for some kinds. They are compiled when an object first matches.
type variant struct {
	resources admissionv1.MatchResources
	program   func() *expression.Program
}

func newVariant(resources admissionv1.MatchResources, source *expression.Source) *variant {
	compile := func() *expression.Program { return expression.CompileExtended(source, library.Environment()) }
	return &variant{resources, sync.OnceValue(compile)}
}

func readCELPolicy(root *tree.Node) program {
	p := &celPolicy{verifiesImages: strings.Contains(root.Get("kind").Str(), "Image")}
	if err := root.Get("spec").Decode(&p.celSpec); err != nil {
		return unreadable{diag.At("spec"), err}
	}
	admissiondefaults.SetDefaults_MatchResources(&p.Match)
	p.variants = append([]*variant{newVariant(p.Match, &p.Source)}, p.generateVariants()...)
	return p
}

func (p *celPolicy) isForKubernetes() bool {
	return cmp.Or(p.Evaluation.Mode, "Kubernetes") == "Kubernetes"
}

func (p *celPolicy) faults() []fault {
	if p.verifiesImages || !p.isForKubernetes() || p.Targets != nil {
		return nil // These have functions and variables of their own.
	}
	if len(p.Match.ResourceRules) == 0 {
		return []fault{{
			path: diag.At("spec", "matchConstraints"), message: "matchConstraints has no resourceRules",
			help: "list the resources that the policy is for",
		}}
	}
	return compileFaults(p.variants[0].program(), func(path diag.Path) diag.Path {
		return slices.Concat(diag.At("spec"), path)
	})
}

// variantFor returns nil if the policy takes no part in the admission of the object.
func (p *celPolicy) variantFor(e *evaluation) (*variant, answer) {
	if isFalse(p.Evaluation.Admission.Enabled) || !p.isForKubernetes() || len(p.Match.ResourceRules) == 0 {
		return nil, answer{}
	}
	matcher := match.For(e.Request)
	for _, v := range p.variants {
		if m, matches := matcher.Resources(&v.resources); matches && e.review() != nil && !e.isFaulty() {
			return v, e.applies.and(unless(m.Unknown))
		}
	}
	return nil, answer{}
}

func (e *evaluation) extendedInput(allowed library.Exceptions) expression.Input {
	in := e.celInput()
	in.Extra = library.Variables(e.get, allowed)
	return in
}

func (p *celPolicy) validate(e *evaluation) []verdict {
	denies := len(p.Actions) == 0 || slices.Contains(p.Actions, admissionv1.Deny) || e.policy.unknown != ""
	if len(p.Validations) == 0 || !denies && !slices.Contains(p.Actions, admissionv1.Warn) {
		return nil
	}
	matched, applies := p.variantFor(e)
	if matched == nil {
		return nil
	}
	exempt, allowed := e.celExemption()
	var v verdict
	switch {
	case p.verifiesImages:
		v = undecided(library.UnknownRegistry)
	case len(matched.program().Faults) > 0:
		v = undecided(unknownExpression)
	default:
		v = celVerdict(matched.program(), matched.program().Validate(e.extendedInput(allowed)))
	}
	v = v.given(applies.and(exempt.not()))
	v.warns = !denies
	if !v.objects() {
		return nil
	}
	return []verdict{v}
}

func (p *celPolicy) mutate(e *evaluation) []verdict {
	if len(p.Mutations) == 0 || p.Targets != nil {
		return nil
	}
	matched, applies := p.variantFor(e)
	if matched == nil {
		return nil
	}
	exempt, allowed := e.celExemption()
	v := matched.mutate(e, applies.and(exempt.not()), allowed)
	// Kyverno adapts only some kinds of expression to a controller, and its releases differ in which.
	isAdapted := matched != p.variants[0]
	switch {
	case v.status == pattern.Undecided || v.status == pattern.Error && isAdapted:
		e.mayChange([][]string{nil})
	case v.status == pattern.Error && p.FailsClosed():
		return []verdict{v}
	}
	return nil
}

func (v *variant) mutate(e *evaluation, applies answer, allowed library.Exceptions) verdict {
	program := v.program()
	if len(program.Faults) > 0 {
		return undecided(unknownExpression).given(applies)
	}
	matches, failure := program.Matches(e.extendedInput(allowed))
	switch applies = applies.and(qualified(matches, failure.Unknown)); {
	case applies.truth == no:
		return skipped
	case applies.truth == maybe:
		return undecided(applies.unknown)
	case failure.Errored:
		return celVerdict(program, []expression.Failure{failure})
	}
	for i := range program.MutationCount() {
		failure, done := program.Mutate(e.Request, e.policy.title, i, e.extendedInput(allowed))
		if failure.Unapplied {
			// Kyverno applies patches that the server's own code refuses, such as to an atomic list.
			return undecided(unknownPatch)
		}
		if !done {
			return celVerdict(program, []expression.Failure{failure})
		}
	}
	return verdict{}
}
