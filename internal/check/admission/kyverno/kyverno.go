// Package kyverno tells which objects Kyverno's policies match. It evaluates none of them.
package kyverno

import (
	"cmp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	admissiondefaults "k8s.io/kubernetes/pkg/apis/admissionregistration/v1"

	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// The API groups of the policies that have rules, and of those in CEL.
const (
	ruleGroup = "kyverno.io"
	celGroup  = "policies.kyverno.io"
)

// Kinds are those of the policies that validate or mutate.
var Kinds = []schema.GroupKind{
	{Group: ruleGroup, Kind: "ClusterPolicy"}, {Group: ruleGroup, Kind: "Policy"},
	{Group: celGroup, Kind: "ValidatingPolicy"}, {Group: celGroup, Kind: "NamespacedValidatingPolicy"},
	{Group: celGroup, Kind: "ImageValidatingPolicy"}, {Group: celGroup, Kind: "NamespacedImageValidatingPolicy"},
	{Group: celGroup, Kind: "MutatingPolicy"}, {Group: celGroup, Kind: "NamespacedMutatingPolicy"},
}

// policy matches the requests that it may refuse, and those that it may change.
type policy struct {
	source            plugin.Source
	enforces, mutates func(*plugin.Request) bool
}

// Plugin both notes the policies that may mutate an object, and reports those that may refuse it.
type Plugin struct{ policies []policy }

// New returns the plugin, or nil if the cluster has no policy.
func New(c *plugin.Cluster) *Plugin {
	var policies []policy
	for _, kind := range Kinds {
		for _, s := range c.OfKind(kind) {
			read := readCEL
			if kind.Group == ruleGroup {
				read = readRules
			}
			if p, admits := read(s, s.Tree().Get("spec")); admits && !c.Refuses(s) {
				policies = append(policies, p)
			}
		}
	}
	if len(policies) == 0 {
		return nil
	}
	return &Plugin{policies}
}

func isFalse(node *tree.Node) bool { return node.Kind() == tree.Bool && !node.Bool() }

// readCEL reports whether the policy takes part in admission.
func readCEL(s plugin.Source, spec *tree.Node) (policy, bool) {
	var resources admissionv1.MatchResources
	if spec.Get("matchConstraints").Decode(&resources) != nil || len(resources.ResourceRules) == 0 || isFalse(spec.Get("evaluation", "admission", "enabled")) {
		return policy{}, false
	}
	admissiondefaults.SetDefaults_MatchResources(&resources)
	matches := func(r *plugin.Request) bool {
		_, matches := match.For(r).Resources(&resources)
		return matches
	}
	if strings.HasSuffix(s.Kind, "MutatingPolicy") {
		return policy{source: s, mutates: matches}, true
	}
	actions := spec.Get("validationActions").Items()
	denies := len(actions) == 0 || slices.ContainsFunc(actions, func(action tree.Node) bool { return action.Str() == string(admissionv1.Deny) })
	return policy{source: s, enforces: matches}, denies
}

// covers reports whether one of the policy's tests, which may be nil, holds for a request within its reach.
func (p policy) covers(r *plugin.Request, test func(*plugin.Request) bool) bool {
	namespaced := p.source.Kind == "Policy" || strings.HasPrefix(p.source.Kind, "Namespaced")
	if namespaced && (r.Scope == catalog.ClusterScoped || r.Namespace != cmp.Or(p.source.Namespace, r.Namespace)) {
		return false
	}
	return test != nil && r.GVK.Group != ruleGroup && r.GVK.Group != celGroup && test(r)
}

func (p policy) title() string { return "Kyverno's " + p.source.String() }

// Mutate notes the first policy that may change the object.
func (p *Plugin) Mutate(r *plugin.Request) []plugin.Finding {
	r.MayBeMutated(func() []plugin.OpaqueMutator {
		if i := slices.IndexFunc(p.policies, func(policy policy) bool { return policy.covers(r, policy.mutates) }); i >= 0 {
			return []plugin.OpaqueMutator{{Name: p.policies[i].title()}}
		}
		return nil
	})
	return nil
}

// Validate leaves the object unchecked for each policy that may refuse it.
func (p *Plugin) Validate(r *plugin.Request) (findings []plugin.Finding) {
	for _, policy := range p.policies {
		if policy.covers(r, policy.enforces) {
			findings = append(findings, plugin.Finding{
				Plugin:  plugin.Kyverno,
				Outcome: plugin.Unchecked,
				Policy:  policy.title(),
				Reason:  "knvet does not evaluate " + policy.title(),
				Finding: diag.Finding{
					Message: "unchecked for " + policy.title() + ", which is enforced and which knvet does not evaluate",
					Help:    "run kyverno apply on the rendered manifests, or ask the cluster with a server-side dry run",
				},
			})
		}
	}
	return findings
}
