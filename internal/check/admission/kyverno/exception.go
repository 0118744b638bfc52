package kyverno

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/kyverno/condition"
	"github.com/knvet/knvet/internal/check/admission/kyverno/library"
	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
)

// ExceptionKinds has one for each group of policies.
var ExceptionKinds = []schema.GroupKind{
	{Group: ruleGroup, Kind: "PolicyException"}, {Group: celGroup, Kind: "PolicyException"},
}

// exception is the spec of a PolicyException of either group.
type exception struct {
	// These are for policies that have rules.
	Rules       []exceptedRules `json:"exceptions"`
	Match       filters         `json:"match"`
	Conditions  condition.Set   `json:"conditions"`
	PodSecurity []exclusion     `json:"podSecurity"`

	// These are for policies in CEL.
	Policies []policyRef `json:"policyRefs"`
	Images   []string    `json:"images"`
	Values   []string    `json:"allowedValues"`
	expression.Source

	program func() *expression.Program
	// unknown is set if a part of it is not known.
	unknown string
}

type exceptedRules struct {
	Policy string   `json:"policyName"`
	Rules  []string `json:"ruleNames"`
}

type policyRef struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
}

// loadExceptions takes exceptions to be enabled everywhere, unless Kyverno's own Deployment says otherwise.
func (p *Plugin) loadExceptions() (all []*exception) {
	installed := p.cluster.Installation("--enablePolicyException")
	if slices.Contains(installed.Flag("--enablePolicyException"), "false") {
		return nil
	}
	namespaces := installed.Flag("--exceptionNamespace")
	for _, s := range slices.Concat(p.cluster.OfKind(ExceptionKinds[0]), p.cluster.OfKind(ExceptionKinds[1])) {
		if len(namespaces) > 0 && s.Namespace != "" && !pattern.AnyWildcard(namespaces, s.Namespace) {
			continue
		}
		x := *p.programs.exceptions.Get(s.Content(), func() *exception { return readException(s) })
		x.unknown = s.UnknownAt(diag.At("spec"))
		if !p.cluster.Refuses(s) {
			all = append(all, &x)
		}
	}
	return all
}

func readException(s plugin.Source) *exception {
	x := &exception{}
	if s.Tree().Get("spec").Decode(x) != nil {
		return &exception{} // Its CRD refuses it.
	}
	x.program = sync.OnceValue(func() *expression.Program {
		return expression.CompileExtended(&x.Source, library.Environment())
	})
	return x
}

// exemption says whether an exception frees the object from a rule. It also returns the controls of Pod Security that
// exceptions free it from, or may.
func (e *evaluation) exemption(r *rule) (exempt answer, controls []exclusion) {
	name := e.policy.source.Name
	if isNamespaced(e.policy.source.Kind) {
		name = e.policy.source.Namespace + "/" + name
	}
	isForRule := func(x exceptedRules) bool { return x.Policy == name && pattern.AnyWildcard(x.Rules, r.Name) }
	for _, x := range e.exceptions() {
		if !slices.ContainsFunc(x.Rules, isForRule) {
			continue
		}
		result, _ := x.Conditions.Evaluate(e.withContext(e.scope(), r.Context))
		matches := x.Match.selects(e.subject).and(qualified(result.Holds, result.Unknown))
		if x.unknown != "" {
			matches = unless(x.unknown)
		}
		if len(x.PodSecurity) == 0 || r.Validate == nil || r.Validate.PodSecurity == nil {
			exempt = exempt.or(matches)
		} else if matches.truth != no {
			controls = append(controls, x.PodSecurity...)
		}
	}
	return exempt, controls
}

// celExemption says whether an exception frees the object from a policy in CEL, and what others allow it.
func (e *evaluation) celExemption() (exempt answer, allowed library.Exceptions) {
	policy := e.policy.source
	isForPolicy := func(ref policyRef) bool {
		return ref.Name == policy.Name && strings.HasSuffix(policy.Kind, ref.Kind)
	}
	for _, x := range e.exceptions() {
		if !slices.ContainsFunc(x.Policies, isForPolicy) {
			continue
		}
		holds, failure := x.program().Matches(e.extendedInput(library.Exceptions{}))
		matches := qualified(holds && !failure.Errored, failure.Unknown)
		if x.unknown != "" {
			matches = unless(x.unknown)
		}
		if len(x.Images)+len(x.Values) == 0 {
			exempt = exempt.or(matches)
		} else if matches.truth != no {
			allowed.Images = append(allowed.Images, x.Images...)
			allowed.Values = append(allowed.Values, x.Values...)
		}
	}
	return exempt, allowed
}
