// Package policy is the plugins ValidatingAdmissionPolicy and MutatingAdmissionPolicy.
package policy

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	admissiondefaults "k8s.io/kubernetes/pkg/apis/admissionregistration/v1"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/memo"
)

// The two kinds of policy.
var (
	ValidatingKind = schema.GroupKind{Group: admissionv1.GroupName, Kind: "ValidatingAdmissionPolicy"}
	MutatingKind   = schema.GroupKind{Group: admissionv1.GroupName, Kind: "MutatingAdmissionPolicy"}
)

// BindingKind returns the kind that binds a kind of policy.
func BindingKind(policy schema.GroupKind) schema.GroupKind {
	return schema.GroupKind{Group: policy.Group, Kind: policy.Kind + "Binding"}
}

// Programs holds a run's compiled policies by their content, whichever clusters have them.
type Programs = memo.Map[tree.Packed, *expression.Program]

// policy is one of either kind, compiled when an object first matches it.
type policy struct {
	Spec struct {
		expression.Source
		ParamKind          *admissionv1.ParamKind             `json:"paramKind"`
		MatchConstraints   *admissionv1.MatchResources        `json:"matchConstraints"`
		ReinvocationPolicy admissionv1.ReinvocationPolicyType `json:"reinvocationPolicy"`
	} `json:"spec"`

	// title is its kind and name.
	title string
	// unknown is set if a part of its spec is not known.
	unknown string
	// program gives nil for a policy that a server would not store.
	program func() *expression.Program
}

// binding is one of either kind: that of a mutating policy only lacks the actions.
type binding struct {
	admissionv1.ValidatingAdmissionPolicyBinding
	policy  *policy
	local   bool
	unknown string
}

// bindings are those of one kind of policy on a cluster.
type bindings struct {
	all    []*binding
	params *Params
}

// load returns the bindings whose policy is available, in the order of the policies' names.
func load(c *plugin.Cluster, kind schema.GroupKind, programs *Programs) bindings {
	policies := map[string]*policy{}
	for _, s := range c.OfKind(kind) {
		p := &policy{title: s.String(), unknown: s.UnknownAt(diag.At("spec"))}
		if s.Tree().Decode(p) != nil || p.Spec.MatchConstraints == nil {
			continue
		}
		admissiondefaults.SetDefaults_MatchResources(p.Spec.MatchConstraints)
		p.program = sync.OnceValue(func() *expression.Program {
			if !takesEffect(c, s) {
				return nil
			}
			return programs.Get(s.Content(), func() *expression.Program { return expression.Compile(&p.Spec.Source) })
		})
		policies[s.Name] = p
	}
	loaded := bindings{params: &Params{Cluster: c}}
	for _, s := range c.OfKind(BindingKind(kind)) {
		b := &binding{local: s.Local, unknown: s.UnknownAt(diag.At("spec"))}
		if s.Tree().Decode(&b.ValidatingAdmissionPolicyBinding) != nil || policies[b.Spec.PolicyName] == nil || !takesEffect(c, s) {
			continue
		}
		admissiondefaults.SetObjectDefaults_ValidatingAdmissionPolicyBinding(&b.ValidatingAdmissionPolicyBinding)
		b.policy = policies[b.Spec.PolicyName]
		loaded.all = append(loaded.all, b)
	}
	slices.SortStableFunc(loaded.all, func(a, b *binding) int { return cmp.Compare(a.Spec.PolicyName, b.Spec.PolicyName) })
	return loaded
}

// takesEffect reports whether a policy or binding is one that a server would store.
func takesEffect(c *plugin.Cluster, s plugin.Source) bool {
	if s.Local {
		return validateLocal(s) == nil
	}
	return !c.Refuses(s)
}

// matching yields the bindings that a request falls under.
func (bs bindings) matching(r *plugin.Request) iter.Seq2[*binding, match.Match] {
	return func(yield func(*binding, match.Match) bool) {
		// Policies and bindings are exempt, so that a bad one can be removed.
		if len(bs.all) == 0 || slices.ContainsFunc([]schema.GroupKind{ValidatingKind, MutatingKind}, func(kind schema.GroupKind) bool {
			return r.Is(kind) || r.Is(BindingKind(kind))
		}) {
			return
		}
		matcher := match.For(r)
		for _, b := range bs.all {
			byPolicy, matches := matcher.Resources(b.policy.Spec.MatchConstraints)
			if !matches {
				continue
			}
			byBinding, matches := matcher.Resources(b.Spec.MatchResources)
			byPolicy.Unknown = cmp.Or(byPolicy.Unknown, byBinding.Unknown, b.policy.unknown, b.unknown)
			if matches && b.policy.program() != nil && r.Review(byPolicy.Version) != nil && !yield(b, byPolicy) {
				return
			}
		}
	}
}

func (b *binding) input(r *plugin.Request, m match.Match, params any) expression.Input {
	return expression.Input{Review: r.Review(m.Version), Params: params, Secret: r.Is(known.Secret) || b.policy.paramKind().GroupKind() == known.Secret}
}

// misconfigured is the failure of a binding whose params cannot be had.
func (b *binding) misconfigured(err error) expression.Failure {
	return expression.Failure{Message: "the binding " + b.Name + " cannot work: " + err.Error(), Errored: true, Always: true}
}

// finding words a failure that is certain.
func (b *binding) finding(r *plugin.Request, outcome plugin.Outcome, f expression.Failure) plugin.Finding {
	field := b.policy.program().Field(f)
	finding := plugin.Finding{
		Plugin:  plugin.AdmissionPolicy,
		Outcome: outcome,
		Policy:  b.policy.title,
		Local:   b.local,
		Errored: f.Errored && f.Expression != "",
		Missing: f.Expression != "" && (f.WantsField() || !r.Manifest().At(field).IsSet()),
		Finding: diag.Finding{
			Path:    slices.Concat(r.Manifest().Path, field),
			Message: r.Verdict(b.policy.title, outcome) + ": " + f.Reason(),
		},
	}
	switch {
	case f.Expression == "":
		finding.Help = "correct the binding's paramRef, or add the param"
	case f.Errored:
		finding.Help = "set what the expression reads, or guard it with has(); the policy's failurePolicy is Fail"
	case f.Message == "":
		finding.Help = "change the object so that the expression holds, or leave it out of the binding " + b.Name
	default:
		finding.Help = "change the object so that `" + expression.OneLine(f.Expression) + "` holds, or leave it out of the binding " + b.Name
	}
	return finding
}
