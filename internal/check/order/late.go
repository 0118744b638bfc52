package order

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
)

// whyTooLate says why the provider does not come in time, and how to fix that. Both are empty if it does.
func (w waiter) whyTooLate(n need, provider target.ClusterObject) (why, help string) {
	t, order := w.sync, w.order
	needed := n.String()
	if provider.By != t {
		return w.whyOtherSyncIsLate(n, provider.By)
	}
	if provider.ID() != n.id {
		needed += " (from the " + provider.ID().String() + ")"
	}
	if order.SortsDefinitions && (provider.Is(known.Namespace) || provider.Is(known.CRD)) {
		return "", ""
	}
	if why, help = w.whyStepIsLate(n, needed, provider.PlacedObject); why != "" || n.of == needCRD {
		return why, help
	}
	if slices.ContainsFunc(t.Plan().Dependents([]int{w.index}, len(t.Placed))[1:], func(i int) bool {
		return t.Placed[i] == provider.PlacedObject
	}) {
		return fmt.Sprintf("this %s needs %s, which %s only applies once the %[1]s is ready", w.Kind, needed, t.Applier.Title),
			"take out the entry of " + depends.On + " that makes it wait for this object"
	}
	return "", ""
}

// whyOtherSyncIsLate knows two ways in which a sync starts after the waiter's: that one declares it, or it depends on that one.
func (w waiter) whyOtherSyncIsLate(n need, other *target.Sync) (why, help string) {
	t := w.sync
	needed := func() string { return n.String() + " (from " + other.Declaration.Name + ")" }
	for d := other.Declaration; d != nil; d = d.Parent {
		dependsOnIt, isDeclaredByIt := !n.toRun && t.Cluster.WaitsFor(d, t.Declaration), d.Parent == t.Declaration && d.Object != nil
		if !dependsOnIt && !isDeclaredByIt || installsApplier(other) {
			continue
		}
		if dependsOnIt {
			return fmt.Sprintf("this %s needs %s, but %s waits for %s", w.Kind, needed(), d.Name, t.Declaration.Name),
				"reverse the dependsOn, or move this object to a sync that depends on " + other.Declaration.Name
		}
		for _, declaring := range t.Placed {
			if declaring.Doc == d.Object.Doc && declaring.Name == d.Object.Name {
				return w.whyStepIsLate(n, needed(), declaring)
			}
		}
	}
	return "", ""
}

// installsApplier recognises a sync that manages what it cannot start without: the kind or the namespace
// of an object that declares it. Someone has applied it by hand before.
func installsApplier(t *target.Sync) bool {
	isOwn := func(provider target.ClusterObject) bool { return provider.By == t }
	for d := t.Declaration; d != nil && d.Object != nil; d = d.Parent {
		if slices.ContainsFunc(t.Cluster.Definers(d.Object.GroupKind()), isOwn) ||
			slices.ContainsFunc(t.Cluster.Find(target.NamespaceID(d.Object.Namespace)), isOwn) {
			return true
		}
	}
	return false
}

// whyStepIsLate compares the waiter's step with that of the object of its sync that brings what is needed.
func (w waiter) whyStepIsLate(n need, needed string, bringer target.PlacedObject) (why, help string) {
	order, title := w.order, w.sync.Applier.Title
	switch help = order.Help; n.of {
	case needCRD:
		help = order.KindHelp
	case needConsumer:
		help = "apply the claim together with its Pod, since its StorageClass binds it only for a first consumer"
	}
	mine, theirs := order.Step(w.Object.Object), order.Step(bringer.Object.Object)
	switch {
	case n.of == needCRD && theirs.Phase >= 0 && order.LooksUpKind.Of(w.Object.Object) &&
		!w.sync.Declaration.SkipsMissingKinds:
		return fmt.Sprintf("%s looks up %s before it applies anything", title, needed), help
	case theirs.Before(mine):
		return "", ""
	case order.DryRunsSteps && !n.toRun:
		return fmt.Sprintf("%s dry-runs this %s before it applies %s that it needs", title, w.Kind, needed), help
	case !mine.Before(theirs):
		return "", ""
	}
	verb, when := "applies", theirs.Name
	if n.toRun {
		verb = "waits for"
	}
	if when == mine.Name {
		when = "a later turn, since those go by name"
	}
	return fmt.Sprintf("%s %s this %s in %s, but %s only comes in %s", title, verb, w.Kind, mine.Name, needed, when), help
}
