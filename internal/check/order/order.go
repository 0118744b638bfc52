// Package order finds what keeps a first apply from ever finishing: an object
// that needs another, which its applier only brings later.
package order

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Deadlock is one need that the applier's order cannot meet.
type Deadlock struct {
	// Its Path is the field that asks for what is needed, and its Group names that.
	diag.Finding
	PlacedObject target.PlacedObject
	// Proved is set if a snapshot shows that what is needed is not on the cluster.
	Proved bool
	// NeedsKind is set if that is the definition of the object's own kind.
	NeedsKind bool
}

// StopsKpt reports whether kpt would stop on every cluster, because a snapshot shows that the object's kind is absent.
func (d Deadlock) StopsKpt(t *target.Sync) bool {
	return d.Proved && d.NeedsKind && d.PlacedObject.On == t.Everywhere && t.Applier.Is(applier.Kpt)
}

// Deadlocks returns those of a sync. It leaves out what a snapshot, the base or another sync shows to be there.
func Deadlocks(t *target.Sync) []Deadlock {
	order := t.Applier.Order.WithEarly(t.Declaration.EarlyKinds)
	if order.StepOf == nil && len(t.Plan().Dependencies) == 0 {
		return nil
	}
	deadlocks := deadlocksUnder(t, order, "a first apply")
	if order.StepOf = order.UpgradeStepOf; order.StepOf != nil && t.Base != nil && t.Base.Sync != nil {
		for _, d := range deadlocksUnder(t, order, "this upgrade") {
			if !slices.ContainsFunc(deadlocks, func(first Deadlock) bool {
				return first.PlacedObject == d.PlacedObject &&
					first.Group == d.Group
			}) {
				deadlocks = append(deadlocks, d)
			}
		}
	}
	return deadlocks
}

// deadlocksUnder returns those of one order. apply names the run that has it.
func deadlocksUnder(t *target.Sync, order applier.Order, apply string) (deadlocks []Deadlock) {
	var last applier.Step
	for object := range t.Applied() {
		if step := order.Step(object.Object); last.Before(step) {
			last = step
		}
	}
	for i, c := range t.Placed {
		if !t.Sends(c.Object) || c.PlacementUnknown {
			continue
		}
		w := waiter{c, i, t, order}
		holdsUp := order.WaitsFor.Of(c.Object.Object) &&
			(order.Step(c.Object.Object).Before(last) || len(t.Plan().Dependents([]int{i}, 2)) > 1)
		isNew := t.LiveOf(c) == nil || t.Applier.Recreates.Of(c.Object.Object)
		for _, n := range needsOf(t, c, holdsUp) {
			if !isNew && !n.toRun {
				continue
			}
			if deadlock, found := w.check(n); found {
				deadlock.Message += ", so " + apply + " never finishes"
				deadlocks = append(deadlocks, deadlock)
			}
		}
	}
	return deadlocks
}

// waiter is a copy that has needs, with its index among those of its sync.
type waiter struct {
	target.PlacedObject
	index int
	sync  *target.Sync
	order applier.Order
}

// check reports a need if every object that would meet it comes too late.
func (w waiter) check(n need) (deadlock Deadlock, found bool) {
	providers := providersOf(w.sync, n)
	if len(providers) == 0 || isMetBySnapshot(w.sync, n) {
		return deadlock, false
	}
	for _, provider := range providers {
		if deadlock.Message, deadlock.Help = w.whyTooLate(n, provider); deadlock.Message == "" || exists(provider) {
			return deadlock, false
		}
	}
	deadlock.Path, deadlock.Group, deadlock.On = n.path, n.String(), w.On
	deadlock.PlacedObject, deadlock.Proved = w.PlacedObject, w.isAbsent(n, providers[0])
	deadlock.NeedsKind = n.of == needCRD
	return deadlock, true
}

func exists(provider target.ClusterObject) bool {
	_, inBase := provider.By.Earlier(provider.PlacedObject)
	return inBase || provider.By.LiveOf(provider.PlacedObject) != nil
}

// isMetBySnapshot reports whether the cluster already serves the kind, or holds the claim that waits for a Pod.
func isMetBySnapshot(t *target.Sync, n need) bool {
	if n.of == needCRD {
		return t.Live.HasKind(n.id.GroupKind)
	}
	return t.Live.Get(n.id) != nil
}

// isAbsent reports whether the snapshot proves that the need is not met yet.
func (w waiter) isAbsent(n need, provider target.ClusterObject) bool {
	live := w.sync.Live
	if n.of != needCRD {
		return live.Lacks(n.id) || n.id.Namespace != "" && live.Lacks(target.NamespaceID(n.id.Namespace))
	}
	crd, _ := w.sync.CRDID(w.Object)
	if w.GVK.Group == known.ConstraintGroup {
		crd.Name = strings.ToLower(w.Kind) + "." + known.ConstraintGroup
	}
	return live.LacksKind(n.id.GroupKind, crd.Name) || live.Lacks(provider.ID())
}
