// Package kyverno is Kyverno's webhooks, which mutate and validate objects by policies, and validate the policies.
package kyverno

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	vap "github.com/knvet/knvet/internal/check/admission/policy"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/support/memo"
)

// The API groups of the policies that have rules, and of those in CEL.
const (
	ruleGroup = "kyverno.io"
	celGroup  = "policies.kyverno.io"
)

// Kinds are those of the policies that validate or mutate.
var Kinds = []schema.GroupKind{
	{Group: ruleGroup, Kind: "ClusterPolicy"}, {Group: ruleGroup, Kind: "Policy"},
	{Group: celGroup, Kind: "MutatingPolicy"}, {Group: celGroup, Kind: "NamespacedMutatingPolicy"},
	{Group: celGroup, Kind: "ValidatingPolicy"}, {Group: celGroup, Kind: "NamespacedValidatingPolicy"},
	{Group: celGroup, Kind: "ImageValidatingPolicy"}, {Group: celGroup, Kind: "NamespacedImageValidatingPolicy"},
}

// IsGroup reports whether an API group is one of Kyverno's.
func IsGroup(group string) bool { return group == ruleGroup || group == celGroup }

// Programs holds what a run has parsed and compiled, by content, whichever clusters have it.
type Programs struct {
	policies   memo.Map[tree.Packed, program]
	exceptions memo.Map[tree.Packed, *exception]
	queries    variable.Queries
}

// program is the content of a policy of any kind.
type program interface {
	// faults returns what Kyverno's webhook has against the policy. One that it refuses has no effect.
	faults() []fault
	// mutate changes the request, and returns the verdicts of what could not.
	mutate(*evaluation) []verdict
	validate(*evaluation) []verdict
}

// policy is one on a cluster.
type policy struct {
	program
	source plugin.Source
	title  string
	// unknown is set if a part of its spec is not known.
	unknown string
}

// Plugin is the webhooks of one cluster.
type Plugin struct {
	cluster    *plugin.Cluster
	programs   *Programs
	params     *vap.Params
	policies   []*policy
	config     func() *config
	exceptions func() []*exception
}

// New returns the plugin, or nil if the cluster has no policy.
func New(c *plugin.Cluster, programs *Programs) *Plugin {
	p := &Plugin{cluster: c, programs: programs, params: &vap.Params{Cluster: c}}
	for _, kind := range Kinds {
		sources := slices.Clone(c.OfKind(kind))
		slices.SortStableFunc(sources, func(a, b plugin.Source) int { return cmp.Compare(a.Name, b.Name) })
		for _, s := range sources {
			if !c.Refuses(s) {
				p.policies = append(p.policies, p.policyOf(s))
			}
		}
	}
	if len(p.policies) == 0 {
		return nil
	}
	p.config = sync.OnceValue(func() *config { return loadConfig(c) })
	p.exceptions = sync.OnceValue(p.loadExceptions)
	return p
}

func (p *Plugin) policyOf(s plugin.Source) *policy {
	read := func() program {
		if s.GVK.Group == ruleGroup {
			return readRulePolicy(s.Tree(), &p.programs.queries)
		}
		return readCELPolicy(s.Tree())
	}
	return &policy{
		program: p.programs.policies.Get(s.Content(), read),
		source:  s,
		title:   "Kyverno's " + s.String(),
		unknown: s.UnknownAt(diag.At("spec")),
	}
}

func isNamespaced(kind string) bool { return kind == "Policy" || strings.HasPrefix(kind, "Namespaced") }

// reaches reports whether the object may be in the namespace of a policy that has one.
func (p *policy) reaches(r *plugin.Request) bool {
	if !isNamespaced(p.source.Kind) {
		return true
	}
	return r.Scope != catalog.ClusterScoped && r.Namespace == cmp.Or(p.source.Namespace, r.Namespace)
}

// Mutate changes the object by each policy in turn.
func (p *Plugin) Mutate(r *plugin.Request) []plugin.Finding { return p.run(r, program.mutate) }

// Validate checks an object by each policy. It also checks a policy itself.
func (p *Plugin) Validate(r *plugin.Request) []plugin.Finding {
	if slices.Contains(Kinds, r.GVK.GroupKind()) {
		return p.checkPolicy(r)
	}
	return p.run(r, program.validate)
}

func (p *Plugin) run(r *plugin.Request, step func(program, *evaluation) []verdict) (findings []plugin.Finding) {
	// Kyverno's own objects come before the policies that they bring into force.
	if IsGroup(r.GVK.Group) {
		return nil
	}
	sent := p.config().sends(r)
	if sent.truth == no {
		return nil
	}
	object := &subject{Request: r}
	for _, policy := range p.policies {
		if !policy.reaches(r) {
			continue
		}
		e := &evaluation{Plugin: p, policy: policy, subject: object, applies: sent.and(unless(policy.unknown))}
		for _, v := range step(policy.program, e) {
			findings = append(findings, e.finding(v))
		}
	}
	return findings
}
