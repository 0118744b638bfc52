package kyverno

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/read/tree"
)

// ruleSpec is the spec of a ClusterPolicy or Policy, as far as it tells what is enforced on what.
type ruleSpec struct {
	Action    string     `json:"validationFailureAction"`
	Overrides []override `json:"validationFailureActionOverrides"`
	Rules     []rule     `json:"rules"`
}

type rule struct {
	Match    resourceFilters `json:"match"`
	Exclude  resourceFilters `json:"exclude"`
	Validate *enforcement    `json:"validate"`
	Images   []enforcement   `json:"verifyImages"`
	Mutate   *struct {
		// Targets are other objects, which are changed later.
		Targets []struct{} `json:"targets"`
	} `json:"mutate"`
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

func readRules(s plugin.Source, written *tree.Node) (policy, bool) {
	var spec ruleSpec
	if written.Decode(&spec) != nil || isFalse(written.Get("admission")) {
		return policy{}, false
	}
	anyRule := func(applies func(rule, *plugin.Request) bool) func(*plugin.Request) bool {
		return func(r *plugin.Request) bool {
			return slices.ContainsFunc(spec.Rules, func(rule rule) bool {
				return applies(rule, r) && rule.Match.selects(r) != no && rule.Exclude.selects(r) != yes
			})
		}
	}
	mutates := func(rule rule, _ *plugin.Request) bool { return rule.Mutate != nil && len(rule.Mutate.Targets) == 0 }
	return policy{source: s, enforces: anyRule(spec.enforces), mutates: anyRule(mutates)}, true
}

// enforces reports whether a rule would refuse a request that breaks it. The rule's settings outrank the policy's.
func (spec ruleSpec) enforces(rule rule, r *plugin.Request) bool {
	checks := rule.Images
	if rule.Validate != nil {
		checks = []enforcement{*rule.Validate}
	}
	return slices.ContainsFunc(checks, func(check enforcement) bool {
		for _, o := range slices.Concat(check.Overrides, spec.Overrides) {
			selected, unknown := match.Namespace(r, o.Selector)
			isEnforce := strings.EqualFold(o.Action, "Enforce")
			if selected && (unknown == "" || isEnforce) && (len(o.Namespaces) == 0 || anyGlob(o.Namespaces, r.Namespace)) {
				return isEnforce
			}
		}
		return strings.EqualFold(cmp.Or(check.Action, spec.Action), "Enforce")
	})
}
