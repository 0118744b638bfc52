package gatekeeper

import (
	"regexp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/plugin"
)

// MutatorGroup is the API group of Assign, AssignMetadata, AssignImage and ModifySet.
const MutatorGroup = "mutations.gatekeeper.sh"

type mutator struct {
	// ApplyTo is empty for AssignMetadata, which is for every kind.
	ApplyTo  applyTo  `json:"applyTo"`
	Match    criteria `json:"match"`
	Location string   `json:"location"`
	title    string
}

func loadMutators(c *plugin.Cluster, kind schema.GroupKind) (mutators []mutator) {
	for _, s := range c.OfKind(kind) {
		m := mutator{title: "Gatekeeper's " + s.String()}
		if !c.Refuses(s) && s.Tree().Get("spec").Decode(&m) == nil && m.fault(s) == nil {
			mutators = append(mutators, m)
		}
	}
	return mutators
}

// Mutate notes the mutators that may match the object, or what an ExpansionTemplate makes of it.
func (p *Plugin) Mutate(r *plugin.Request) []plugin.Finding {
	r.MayBeMutated(func() (found []plugin.OpaqueMutator) {
		if p.config.excludes(namespaceOf(r), "mutation-webhook") {
			return nil
		}
		original := newSubject(r)
		for _, s := range append(p.expand(original, 0), original) {
			for _, m := range p.mutators {
				if matches, _ := m.Match.matches(s); matches && (len(m.ApplyTo) == 0 || m.ApplyTo.has(s.gvk)) {
					found = append(found, plugin.OpaqueMutator{Name: m.title, Field: slices.Concat(s.keys, m.keys())})
				}
			}
		}
		return found
	})
	return nil
}

// locationStep is a choice of a list's items, a quoted key or a plain one.
var locationStep = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[[^\]]*\]|"([^"]*)"|'([^']*)'|([^.\[\s]+)`) })

// keys returns those of a location such as spec.containers[name: *].image.
func (m mutator) keys() (keys []string) {
	for _, step := range locationStep().FindAllStringSubmatch(m.Location, -1) {
		if key := step[1] + step[2] + step[3]; key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}
