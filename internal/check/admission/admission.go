// Package admission predicts what a cluster's admission plugins make of the objects that a sync sends.
package admission

import (
	"slices"

	"github.com/knvet/knvet/internal/check/admission/gatekeeper"
	"github.com/knvet/knvet/internal/check/admission/kyverno"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/admission/policy"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Controller reviews the syncs of one run. It indexes each cluster once, and compiles each policy once.
type Controller struct {
	server     *validate.Server
	chains     memo.Map[chainKey, *chain]
	selections memo.Map[*target.Cluster, *selections]
	policies   policy.Programs
	templates  gatekeeper.Programs
	kyverno    kyverno.Programs
}

// New returns the controller of a run.
func New(server *validate.Server) *Controller { return &Controller{server: server} }

// Finding is a plugin's finding, with the manifest that it is about.
type Finding struct {
	plugin.Finding
	Object *target.Object
	// OfTemplate is set if it is about what a controller makes from the object, which is itself stored.
	OfTemplate bool
}

// Review returns what admission has against the objects that a sync sends. It also returns
// the corrected verdicts of validation, which on a server comes after mutation.
func (c *Controller) Review(t *target.Sync, verdicts validate.Verdicts) ([]Finding, validate.Verdicts) {
	var findings []Finding
	revised := revisions{}
	for _, group := range c.selections.Get(t.Cluster, func() *selections { return newSelections(t.Cluster) }).groupsOf(t) {
		chain := c.chainFor(t, group.name)
		policy.CheckLocal(chain.cluster, func(s plugin.Source, f plugin.Finding) {
			f.On = group.on
			findings = append(findings, Finding{Finding: f, Object: s.Object})
		})
		if !chain.mayDeny && (len(verdicts) == 0 || !chain.mayFix) {
			continue
		}
		sources := sent(t, group.on)
		for i, reviewed := range parallel.Map(sources, func(s plugin.Source) review { return chain.review(s, verdicts[s.Object].Faults) }) {
			for _, f := range reviewed.findings {
				f.Object, f.On = sources[i].Object, sources[i].On.And(group.on)
				findings = append(findings, f)
			}
			revised.add(sources[i].Object, reviewed.revision)
		}
	}
	return mergeCopies(findings), revised.apply(verdicts)
}

// mergeCopies makes one finding of those that a manifest has in several namespaces or clusters.
func mergeCopies(findings []Finding) []Finding {
	type fault struct {
		object     *target.Object
		outcome    plugin.Outcome
		path, help string
		// message tells a policy's rules apart. Other plugins' messages differ by namespace.
		message string
	}
	first := map[fault]int{}
	merged := findings[:0]
	for _, f := range findings {
		key := fault{object: f.Object, outcome: f.Outcome, path: f.Path.String(), help: f.Help}
		if f.Policy != "" || f.Outcome == plugin.Ineffective {
			key.message = f.Message
		}
		if i, seen := first[key]; seen {
			merged[i].On = merged[i].On.Or(f.On)
			continue
		}
		first[key] = len(merged)
		merged = append(merged, f)
	}
	return slices.Clip(merged)
}
