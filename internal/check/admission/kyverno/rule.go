package kyverno

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/kyverno/condition"
	"github.com/knvet/knvet/internal/check/admission/kyverno/library"
	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// rulePolicy is a ClusterPolicy or a Policy.
type rulePolicy struct {
	ruleSpec
	// rules holds those that are written, and then those that Kyverno generates for Pod controllers.
	rules []*rule
	// conditions is the match conditions of the webhook.
	conditions func() *expression.Program
	findFaults func() []fault
}

type ruleSpec struct {
	Action        string                        `json:"validationFailureAction"`
	Overrides     []override                    `json:"validationFailureActionOverrides"`
	Admission     *bool                         `json:"admission"`
	Background    *bool                         `json:"background"`
	ApplyRules    string                        `json:"applyRules"`
	FailurePolicy admissionv1.FailurePolicyType `json:"failurePolicy"`
	Webhook       expression.Source             `json:"webhookConfiguration"`
	Rules         []json.RawMessage             `json:"rules"`
}

type rule struct {
	Name    string  `json:"name"`
	Match   filters `json:"match"`
	Exclude filters `json:"exclude"`
	guard
	CELPreconditions []admissionv1.MatchCondition `json:"celPreconditions"`

	Validate *validation         `json:"validate"`
	Mutate   *mutation           `json:"mutate"`
	Images   []imageVerification `json:"verifyImages"`
	Generate map[string]any      `json:"generate"`

	// template leads to the Pod template, in a rule that is generated for a controller.
	template []string
	cel      func() *expression.Program
}

// guard is what comes before the body of a rule or of a loop.
type guard struct {
	Context       []contextEntry `json:"context"`
	Preconditions condition.Set  `json:"preconditions"`
}

type validation struct {
	enforcement
	check
	Message       string       `json:"message"`
	AllowExisting *bool        `json:"allowExistingViolations"`
	PodSecurity   *podSecurity `json:"podSecurity"`
	CEL           *celRule     `json:"cel"`
	Manifests     *struct{}    `json:"manifests"`
}

type celRule struct {
	Expressions []admissionv1.Validation `json:"expressions"`
	Variables   []admissionv1.Variable   `json:"variables"`
	ParamKind   *admissionv1.ParamKind   `json:"paramKind"`
	ParamRef    *admissionv1.ParamRef    `json:"paramRef"`
}

type imageVerification struct {
	enforcement
	Image   string   `json:"image"`
	Include []string `json:"imageReferences"`
	Skip    []string `json:"skipImageReferences"`
}

type enforcement struct {
	Action    string     `json:"failureAction"`
	Overrides []override `json:"failureActionOverrides"`
}

type override struct {
	Action     string                `json:"action"`
	Namespaces []string              `json:"namespaces"`
	Selector   *metav1.LabelSelector `json:"namespaceSelector"`
}

func isFalse(flag *bool) bool { return flag != nil && !*flag }

func readRulePolicy(root *tree.Node, queries *variable.Queries) program {
	p := &rulePolicy{}
	if err := root.Get("spec").Decode(&p.ruleSpec); err != nil {
		return unreadable{diag.At("spec"), err}
	}
	for i, text := range p.Rules {
		written, err := readRule(text)
		if err != nil {
			return unreadable{rulePath(i), err}
		}
		p.rules = append(p.rules, written)
	}
	written := p.rules
	generated := generateRules(written, p.Rules, root.Get("metadata", "annotations", autogenAnnotation))
	p.rules = slices.Concat(written, generated)
	p.conditions = sync.OnceValue(func() *expression.Program { return expression.Compile(&p.Webhook) })
	p.findFaults = sync.OnceValue(func() []fault { return checkRulePolicy(p, written, root, queries) })
	return p
}

func rulePath(i int) diag.Path { return diag.At("spec", "rules").Index(i) }

func readRule(text []byte) (*rule, error) {
	r := &rule{}
	if err := json.Unmarshal(text, r); err != nil {
		return nil, err
	}
	r.cel = sync.OnceValue(func() *expression.Program {
		return expression.CompileExtended(&expression.Source{
			MatchConditions: r.CELPreconditions,
			Variables:       r.Validate.CEL.Variables,
			Validations:     r.Validate.CEL.Expressions,
		}, library.Environment())
	})
	return r, nil
}

func (p *rulePolicy) faults() []fault { return p.findFaults() }

func (p *rulePolicy) failsClosed() bool {
	return p.FailurePolicy != admissionv1.Ignore && p.Webhook.FailsClosed()
}

func (r *rule) selects(s *subject) answer {
	selected := r.Match.selects(s)
	if selected.truth == no {
		return selected
	}
	return selected.and(r.Exclude.selects(s).not())
}

// admits says whether the policy takes part in the admission of an object that one of its rules selects.
func (p *rulePolicy) admits(e *evaluation) answer {
	if isFalse(p.Admission) || e.review() == nil || e.isFaulty() {
		return certainly(false)
	}
	if len(p.Webhook.MatchConditions) == 0 {
		return e.applies
	}
	matches, failure := p.conditions().Matches(e.celInput())
	return e.applies.and(qualified(matches && !failure.Errored, failure.Unknown))
}

// enforces says whether a failure refuses the object. The first override that matches decides.
func (p *rulePolicy) enforces(own enforcement, e *evaluation) answer {
	overrides, action := own.Overrides, own.Action
	if len(overrides) == 0 {
		overrides = p.Overrides
	}
	if action == "" {
		action = p.Action
	}
	enforced := e.isEnforce(action)
	for _, o := range slices.Backward(overrides) {
		matches := inNamespaces(e.Request, o.Namespaces)
		if o.Selector != nil {
			matches = matches.and(selectsNamespace(o.Selector, e.Request))
		}
		switch overridden := e.isEnforce(o.Action); {
		case matches.truth == yes:
			enforced = overridden
		case matches.truth == maybe && overridden != enforced:
			enforced = matches
		}
	}
	return enforced
}

func (e *evaluation) isEnforce(action string) answer {
	if action == "" || strings.EqualFold(action, "Audit") {
		return certainly(false)
	}
	return qualified(strings.EqualFold(action, "Enforce") || e.policy.unknown != "", e.policy.unknown)
}
