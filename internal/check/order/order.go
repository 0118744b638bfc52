// Package order finds what keeps a first apply from ever finishing: an object
// that needs another, which its applier only brings later.
package order

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Deadlock is one need that the applier's order cannot meet.
type Deadlock struct {
	Copy target.Copy
	// Path is the field that asks for what is needed, and Needed names that.
	Path   diag.Path
	Needed string
	// Message gives the cause in the applier's words, and Help the way out.
	Message, Help string
	// Proved is set if a snapshot shows that what is needed is not on the cluster.
	Proved bool
}

// Deadlocks returns those of a sync. It leaves out what a snapshot, the base or another sync shows to be there.
func Deadlocks(t *target.Target) (deadlocks []Deadlock) {
	order := t.Applier.Order
	if order.StepOf == nil {
		return nil
	}
	// The last object to come can be late for no other, unless steps are looked at ahead.
	var last applier.Step
	for object := range t.Applied() {
		if step := order.StepOf(object.Object); last.Before(step) {
			last = step
		}
	}
	for _, c := range t.Copies {
		if !t.Sends(c.Object) || c.Unsure || t.LiveOf(c) != nil && !t.Applier.Recreates.Of(c.Object.Object) {
			continue
		}
		waited := order.WaitsFor.Of(c.Object.Object) && order.StepOf(c.Object.Object).Before(last)
		for _, n := range needsOf(c, waited) {
			if deadlock, found := check(t, c, n); found {
				deadlocks = append(deadlocks, deadlock)
			}
		}
	}
	return deadlocks
}

func check(t *target.Target, c target.Copy, n need) (deadlock Deadlock, found bool) {
	providers := providersOf(t.Cluster, n.id)
	if len(providers) == 0 || isOnCluster(t, n) {
		return deadlock, false
	}
	for _, provider := range providers {
		if provider.By != t || t.LiveOf(provider.Copy) != nil || wasInBase(t, provider.Copy) {
			return deadlock, false
		}
		if deadlock.Message = whyTooLate(t, c, n, provider.Copy); deadlock.Message == "" {
			return deadlock, false
		}
	}
	deadlock.Copy, deadlock.Path, deadlock.Needed, deadlock.Help = c, n.path, nameOf(n), t.Applier.Order.Help
	deadlock.Proved = t.Live.Lacks(n.id) || n.id.Namespace != "" && t.Live.Lacks(target.NamespaceID(n.id.Namespace))
	if n.isKind() {
		deadlock.Help, deadlock.Proved = t.Applier.Order.KindHelp, t.Live.LacksKind(n.id.GroupKind, crdName(t, c)) || t.Live.Lacks(providers[0].ID())
	}
	return deadlock, true
}

func crdName(t *target.Target, c target.Copy) string {
	if c.GVK.Group == known.ConstraintGroup {
		return strings.ToLower(c.Kind) + "." + known.ConstraintGroup
	}
	id, _ := t.CRDID(c.Object)
	return id.Name
}

func wasInBase(t *target.Target, c target.Copy) bool {
	_, found := t.Earlier(c)
	return found
}

func isOnCluster(t *target.Target, n need) bool {
	switch {
	case n.isKind():
		return len(t.Live.OfKind(n.id.GroupKind)) > 0 || slices.ContainsFunc(t.Live.OfKind(known.CRD), func(crd *manifest.Object) bool {
			return strings.HasSuffix(crd.Name, "."+n.id.Group) && crd.Tree().Get("spec", "names", "kind").Str() == n.id.Kind
		})
	case n.id.GroupKind == known.Namespace && (n.id.Name == t.Settings.Namespace || n.id.Name == "default" || strings.HasPrefix(n.id.Name, "kube-")):
		// A sync's own namespace is made for it, or it could keep no record there.
		return true
	default:
		return t.Live.Get(n.id) != nil
	}
}

func nameOf(n need) string {
	if n.isKind() {
		return "the kind " + n.id.Kind
	}
	return "the " + n.id.String()
}

// whyTooLate says why the provider does not come in time for the copy, or returns "" if it does.
func whyTooLate(t *target.Target, c target.Copy, n need, provider target.Copy) string {
	order, title := t.Applier.Order, t.Applier.Title
	if order.SortsDefinitions && (provider.Is(known.Namespace) || provider.Is(known.CRD)) {
		return ""
	}
	needed := nameOf(n)
	if provider.ID() != n.id {
		needed += ", from the " + provider.ID().String() + ","
	}
	mine, theirs := order.StepOf(c.Object.Object), order.StepOf(provider.Object.Object)
	switch {
	case n.isKind() && theirs.Phase >= 0 && order.LooksUpKind.Of(c.Object.Object) && !t.Declaration.SkipsMissingKinds:
		return fmt.Sprintf("%s looks up %s before it applies anything", title, needed)
	case theirs.Before(mine):
		return ""
	case order.DryRunsSteps && !n.toRun:
		return fmt.Sprintf("%s dry-runs this %s before it applies %s that it needs", title, c.Kind, strings.TrimSuffix(needed, ","))
	case !mine.Before(theirs):
		return ""
	}
	verb, when := "applies", theirs.Name
	if n.toRun {
		verb = "waits for"
	}
	if when == mine.Name {
		when = "a later turn, since those go by name"
	}
	return fmt.Sprintf("%s %s this %s in %s, but %s only comes in %s", title, verb, c.Kind, mine.Name, needed, when)
}
