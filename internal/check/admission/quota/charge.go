package quota

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	quotav1 "k8s.io/apiserver/pkg/quota/v1"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

// automatic holds the names of the objects that controllers put in every namespace.
var automatic = map[schema.GroupResource]string{{Resource: "configmaps"}: "kube-root-ca.crt", {Resource: "serviceaccounts"}: "default"}

// change is a consumer as it is applied, and as it was before. Either may be nil.
type change struct{ before, after *consumer }

// chargeNamespace plays the applies out. The objects themselves come first, so that no
// error rests on Pods that may not be there yet; then the Pods that stay; then those of Jobs.
func (q *quotas) chargeNamespace(namespace string) map[requestKey][]plugin.Finding {
	accounts := q.openAccounts(namespace)
	if len(accounts) == 0 {
		return nil
	}
	objects, templates := q.changesIn(namespace)
	for _, a := range accounts {
		q.addUndeclared(a, namespace)
		for _, c := range slices.Concat(objects, templates) {
			a.addBefore(c)
		}
	}
	findings := map[requestKey][]plugin.Finding{}
	charge := func(changes []change, transient bool) {
		for _, c := range changes {
			if c.after != nil && c.after.isTransient() == transient {
				findings[keyOf(c.after.Request)] = c.charge(accounts)
			}
		}
	}
	charge(objects, false)
	charge(objects, true)
	charge(templates, false)
	charge(templates, true)
	return findings
}

// changesIn returns the changes to the objects of a namespace, and to what controllers make from their templates.
func (q *quotas) changesIn(namespace string) (objects, templates []change) {
	seen := map[known.ID]bool{}
	var syncs []*target.Sync
	for _, s := range q.cluster.AppliedIn(namespace) {
		// Of an object that could not be read, it is not known whether the live usage counts it.
		if !isNamespaced(s) || s.Name != "" && seen[s.ID()] || q.cluster.Snapshot.CouldNotRead(s.ID()) {
			continue
		}
		seen[s.ID()], syncs = true, append(syncs, s.Sync)
		r := q.cluster.NewRequest(s)
		q.mutate(r)
		object, previous := change{after: newConsumer(r)}, r.Previous()
		if previous != nil {
			object.before = newConsumer(previous)
		}
		if s.Sync.NeverUpdates(s.PlacedObject) {
			r, object.after = previous, object.before
		}
		if automatic[r.GroupVersionResource().GroupResource()] != r.Name || r.Name == "" {
			objects = append(objects, object)
		}
		before := q.consumersOf(previous)
		for _, after := range q.consumersOf(r) {
			made := change{after: after}
			if i := slices.IndexFunc(before, func(c *consumer) bool { return slices.Equal(c.Manifest().Path, after.Manifest().Path) }); i >= 0 {
				made.before = before[i]
			}
			templates = append(templates, made)
		}
	}
	for _, sync := range slices.Compact(syncs) {
		templates = append(templates, q.prunedPods(sync, namespace)...)
	}
	return objects, templates
}

// consumersOf returns what controllers make from the templates of a request, which may be nil.
func (q *quotas) consumersOf(r *plugin.Request) (consumers []*consumer) {
	if r == nil {
		return nil
	}
	for _, child := range r.Children() {
		q.mutate(child)
		consumers = append(consumers, newConsumer(child))
	}
	return consumers
}

// prunedPods returns the Pods of the workloads that a sync deletes, which makes room for others.
func (q *quotas) prunedPods(sync *target.Sync, namespace string) (changes []change) {
	if !sync.KnowsPast() {
		return nil
	}
	for _, pruned := range sync.Pruned() {
		if pruned.Live == nil || pruned.Namespace != namespace {
			continue
		}
		for _, c := range q.consumersOf(q.cluster.NewRequest(plugin.LiveSource(sync, pruned.Live))) {
			if c.Is(plugin.Pod) {
				changes = append(changes, change{before: c})
			}
		}
	}
	return changes
}

// addUndeclared counts what exists although no sync applies it.
func (q *quotas) addUndeclared(a *account, namespace string) {
	for resource := range automatic {
		if evaluator := countEvaluator(resource); len(a.quota.Spec.Scopes) == 0 && a.quota.Spec.ScopeSelector == nil {
			usage, _ := evaluator.Usage(nil)
			a.addExisting(quotav1.Mask(usage, a.names))
		}
	}
	for _, kind := range q.cluster.Kinds() {
		for _, s := range q.cluster.InNamespace(kind, namespace) {
			// What has an owner is counted with its workload.
			if !s.Live || !isNamespaced(s) || s.Metadata.Get("ownerReferences").IsSet() {
				continue
			}
			if c := newConsumer(q.cluster.NewRequest(s)); automatic[c.GroupVersionResource().GroupResource()] != s.Name {
				a.addExisting(c.usage(a))
			}
		}
	}
}

// addBefore counts what a change finds in place, less what it frees: a refused apply is tried again.
func (a *account) addBefore(c change) {
	if c.before == nil || c.before.isTransient() {
		return
	}
	before := c.before.usage(a)
	a.addExisting(before)
	if !c.keepsUsage() {
		a.release(quotav1.SubtractWithNonNegativeResult(before, c.after.usage(a)))
	}
}

// keepsUsage reports whether the change is an update of a Pod, which the server does not charge.
func (c change) keepsUsage() bool {
	return c.before != nil && c.after != nil && c.after.Parent == nil && c.after.Is(plugin.Pod)
}

// charge adds the change to each quota, unless one refuses it.
func (c change) charge(accounts []*account) (findings []plugin.Finding) {
	if c.keepsUsage() {
		return nil
	}
	growths := make([]corev1.ResourceList, len(accounts))
	for i, a := range accounts {
		// A quota is not in force yet as it is created.
		if a.source.Object == c.after.Source.Object && c.before == nil {
			a.addExisting(c.after.usage(a))
			continue
		}
		if f, unstated := unstatedResources(a, c.after); unstated {
			return []plugin.Finding{f}
		}
		growths[i] = quotav1.RemoveZeros(quotav1.SubtractWithNonNegativeResult(c.after.usage(a), c.before.usage(a)))
		if len(growths[i]) == 0 {
			continue
		}
		if c.after.isTransient() {
			growths[i] = c.after.usage(a)
		}
		if unknown := cmp.Or(c.after.unknown(), a.source.UnknownAt(diag.At("spec"))); unknown != "" {
			findings = append(findings, plugin.Undecided(plugin.ResourceQuota, a.source.String(), unknown))
			growths[i] = nil
		} else if names := a.exceeded(growths[i]); len(names) > 0 {
			findings = append(findings, exceededFinding(a, c.after, growths[i], names))
		}
	}
	if !c.after.isTransient() && !slices.ContainsFunc(findings, func(f plugin.Finding) bool { return f.Outcome == plugin.Denied }) {
		for i, a := range accounts {
			a.used = quotav1.Add(a.used, growths[i])
		}
	}
	return findings
}
