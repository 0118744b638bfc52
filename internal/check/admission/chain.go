package admission

import (
	"cmp"
	"reflect"
	"slices"

	psa "k8s.io/pod-security-admission/api"

	"github.com/knvet/knvet/internal/check/admission/defaults"
	"github.com/knvet/knvet/internal/check/admission/gatekeeper"
	"github.com/knvet/knvet/internal/check/admission/kyverno"
	"github.com/knvet/knvet/internal/check/admission/limitrange"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/admission/podsecurity"
	"github.com/knvet/knvet/internal/check/admission/policy"
	"github.com/knvet/knvet/internal/check/admission/quota"
	"github.com/knvet/knvet/internal/check/admission/webhook"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// chain is the plugins that something configures on one cluster.
type chain struct {
	cluster    *plugin.Cluster
	mutators   []plugin.Mutator
	validators []plugin.Validator
	// mayDeny is set if a plugin may refuse a valid object, and mayFix if one may make an invalid object valid.
	mayDeny, mayFix bool
}

// newChain lists the plugins in the server's order.
func (c *Controller) newChain(cluster *plugin.Cluster, podSecurityDefault psa.Level) *chain {
	ch := &chain{cluster: cluster}
	limits, policies, webhooks := limitrange.New(cluster), policy.NewMutating(cluster, &c.policies), webhook.New(cluster)
	constraints, kyvernoPolicies := gatekeeper.New(cluster, &c.templates), kyverno.New(cluster, &c.kyverno)
	ch.mutators = configured[plugin.Mutator](limits, defaults.New(cluster), policies, webhooks, constraints, kyvernoPolicies)
	ch.validators = configured[plugin.Validator](
		limits,
		podsecurity.New(cluster, podSecurityDefault),
		policy.NewValidating(cluster, &c.policies),
		constraints,
		kyvernoPolicies,
		quota.New(cluster, func(r *plugin.Request) { ch.mutate(r) }),
	)
	ch.mayDeny, ch.mayFix = len(ch.validators) > 0 || policies != nil, webhooks != nil
	return ch
}

// configured drops the plugins that nothing configures, which are nil.
func configured[P any](plugins ...P) []P {
	return slices.DeleteFunc(plugins, func(p P) bool {
		value := reflect.ValueOf(p)
		return !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil()
	})
}

// chainKey is all that the syncs of a cluster must have in common to share a chain.
type chainKey struct {
	cluster *target.Cluster
	// name is that of one of the clusters that Config Sync's selectors tell apart.
	name               string
	snapshot           *snapshot.Snapshot
	podSecurityDefault psa.Level
}

// chainFor returns the cluster's chain, or one of the sync's own if it has local config.
func (c *Controller) chainFor(t *target.Sync, name string) *chain {
	key := chainKey{t.Cluster, name, t.Live, psa.Level(t.Settings.PodSecurityDefault)}
	shared := c.chains.Get(key, func() *chain {
		var applied []plugin.Source
		for _, sync := range t.Cluster.Syncs {
			applied = append(applied, sentTo(sync, name)...)
		}
		// Not t, so that the result does not depend on which sync comes here first.
		// A sync that a change removes is not among its cluster's.
		syncs := append(slices.Clip(t.Cluster.Syncs), t)
		first := slices.IndexFunc(syncs, func(sync *target.Sync) bool { return sync.Live == t.Live })
		return c.newChain(plugin.NewCluster(c.server, applied, syncs[first]), key.podSecurityDefault)
	})
	if own := shared.cluster.WithLocalConfig(t); own != shared.cluster {
		return c.newChain(own, key.podSecurityDefault)
	}
	return shared
}

// review is what a chain makes of one copy of an object.
type review struct {
	findings []Finding
	revision revision
}

// review admits an object that has the given faults, and then what controllers make from it.
func (ch *chain) review(s plugin.Source, faults []apiserver.Fault) (result review) {
	if !ch.mayDeny && len(faults) == 0 || s.Sync.NeverUpdates(s.PlacedObject) {
		return review{revision: revision{faults: faults}}
	}
	r := ch.cluster.NewRequest(s)
	own := ch.admit(r)
	result.revision = revise(r, faults)
	for _, f := range own {
		result.findings = append(result.findings, Finding{Finding: f})
	}
	for _, child := range r.Children() {
		for _, f := range ch.admit(child) {
			// A policy that reads workloads as well as Pods finds one fault twice.
			if f.Policy == "" || !slices.ContainsFunc(own, func(g plugin.Finding) bool { return g.Policy == f.Policy && g.Outcome != plugin.Unchecked }) {
				result.findings = append(result.findings, Finding{Finding: f, OfTemplate: true})
			}
		}
	}
	// A server shows validating policies only valid objects, so they need not expect any other.
	if slices.ContainsFunc(result.revision.faults, func(f apiserver.Fault) bool { return f.Reason == apiserver.Invalid }) {
		result.findings = slices.DeleteFunc(result.findings, func(f Finding) bool { return f.Errored })
	}
	return result
}

func (ch *chain) mutate(r *plugin.Request) (findings []plugin.Finding) {
	for _, mutator := range ch.mutators {
		findings = append(findings, mutator.Mutate(r)...)
	}
	return findings
}

// admit runs every plugin, where a server would stop at the first that denies.
func (ch *chain) admit(r *plugin.Request) []plugin.Finding {
	findings := ch.mutate(r)
	if len(findings) > 0 {
		return findings // What validators would see of the object is not known.
	}
	for _, validator := range ch.validators {
		for _, f := range validator.Validate(r) {
			findings = append(findings, allowForMutation(r, f))
		}
	}
	return findings
}

// allowForMutation lowers a denial that a mutation may prevent.
func allowForMutation(r *plugin.Request, f plugin.Finding) plugin.Finding {
	if f.Outcome != plugin.Denied || f.Plugin.ChecksPolicies() {
		return f
	}
	if r.Uncertain != "" {
		return plugin.Undecided(f.Plugin, cmp.Or(f.Policy, "admission"), r.Uncertain)
	}
	if mutator := r.MayFix(f.Path, f.Missing); mutator != "" {
		f.Outcome, f.Message = plugin.Warned, f.Message+unless(mutator)
	}
	return f
}

func unless(mutator string) string { return " (unless " + mutator + " sets the field)" }
