// Package gatekeeper is the webhook of Gatekeeper, and of Policy Controller, which is built on it.
package gatekeeper

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

// IsGroup reports whether an API group is one of Gatekeeper's.
func IsGroup(group string) bool { return strings.HasSuffix(group, ".gatekeeper.sh") }

// Plugin validates by constraints. It notes the mutators that match, and runs none.
type Plugin struct {
	cluster     *plugin.Cluster
	programs    *Programs
	config      *config
	constraints []*constraint
	byKind      map[schema.GroupKind][]*constraint
	expansions  []expansion
	mutators    []mutator
	inventory   *inventory
}

// New returns the plugin, or nil if the cluster has nothing that concerns it.
func New(c *plugin.Cluster, programs *Programs) *Plugin {
	p := &Plugin{cluster: c, programs: programs, byKind: map[schema.GroupKind][]*constraint{}}
	for _, kind := range c.Kinds() {
		switch kind.Group {
		case known.ConstraintGroup:
			p.loadConstraints(c.OfKind(kind))
		case MutatorGroup:
			p.mutators = append(p.mutators, loadMutators(c, kind)...)
		}
	}
	isLabelled := func(namespace plugin.Source) bool { return namespace.Metadata.Get("labels", ignoreLabel).IsSet() }
	isOwn := func(kind schema.GroupKind) bool { return kind == ConfigKind || kind.Group == MutatorGroup }
	hasOwnObjects := slices.ContainsFunc(c.Kinds(), isOwn) || slices.ContainsFunc(c.OfKind(known.Namespace), isLabelled)
	if len(p.constraints) == 0 && !hasOwnObjects {
		return nil
	}
	p.config, p.expansions = loadConfig(c), loadExpansions(c)
	p.inventory = newInventory(c, p.config)
	return p
}

// Validate checks a template, or else an object by each constraint that matches it.
func (p *Plugin) Validate(r *plugin.Request) []plugin.Finding {
	switch {
	case r.Is(known.ConstraintTemplate):
		return p.checkTemplate(r)
	case IsGroup(r.GVK.Group):
		// They come before the constraints that they bring into force.
		return p.checkOwnObject(r)
	}
	return slices.Concat(p.checkIgnoreLabel(r), p.checkConstraints(r))
}

func (p *Plugin) checkConstraints(r *plugin.Request) (findings []plugin.Finding) {
	original := newSubject(r)
	for _, s := range slices.Concat([]*subject{original}, p.expand(original, 0)) {
		// A constraint on workloads as well as Pods finds one fault twice.
		earlier := findings
		for _, c := range p.constraints {
			if !slices.ContainsFunc(earlier, func(f plugin.Finding) bool { return f.Policy == c.title && f.Outcome != plugin.Unchecked }) {
				findings = append(findings, p.check(c, s)...)
			}
		}
	}
	if len(findings) > 0 && p.config.exempts(r) {
		return nil
	}
	return findings
}

func (p *Plugin) check(c *constraint, s *subject) (findings []plugin.Finding) {
	if !c.match.coversKind(s.gvk.GroupKind()) {
		return nil
	}
	outcome, enforced := c.outcome(s)
	if !enforced {
		return nil
	}
	matches, unknownMatch := c.match.matches(s)
	if !matches || !c.template().reviews(s.Operation()) || s.review() == nil {
		return nil
	}
	violations, unknown := p.evaluate(c, s)
	for _, v := range violations {
		// Defaults that knvet lacks can only add to what the manifest leaves out.
		mayBeDefaulted := s.review().Uncertain != "" && !v.field.HasPrefix(diag.At("metadata")) && (v.field == nil || s.lacks(v.field))
		if mayBeDefaulted {
			unknown = cmp.Or(unknown, s.review().Uncertain)
		} else if doubt := cmp.Or(unknownMatch, c.unknown); doubt != "" {
			unknown = cmp.Or(unknown, doubt)
		} else {
			findings = append(findings, c.finding(s, outcome, v))
		}
	}
	if unknown != "" {
		findings = append(findings, plugin.Undecided(plugin.GatekeeperConstraint, c.title, unknown))
	}
	return findings
}
