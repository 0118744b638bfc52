package reference

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/provider"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Fault is a finding on an object of a sync.
type Fault struct {
	diag.Finding
	Object target.PlacedObject
}

// isChecked reports whether a reference must lead somewhere, and its target is known.
func (u use) isChecked() bool {
	isOpen := provider.IsPattern(u.Name) || provider.IsPattern(u.Namespace) || provider.IsPattern(u.Kind)
	return !u.optional && !isOpen && !u.from.Unknown.Covers(u.Path)
}

// Missing returns the references of a sync whose objects will not exist, as far as there is evidence of that.
func Missing(t *target.Sync) (faults []Fault) {
	x := indexOf(t.Cluster)
	// The objects of one namespace have one fault, which is looked for once.
	namespaces := map[string]bool{}
	for _, u := range x.checked[t] {
		if u.GroupKind == known.Namespace {
			if namespaces[u.Name] {
				continue
			}
			namespaces[u.Name] = true
		}
		if f, found := x.whyMissing(t, u); found && !u.kindIsGuessed {
			f.Path, f.Absence, f.NamesObject = u.Path, true, true
			faults = append(faults, Fault{f, u.from.PlacedObject})
		}
	}
	return faults
}

// whyMissing tries each sort of evidence, the strongest first.
func (x *index) whyMissing(t *target.Sync, u use) (diag.Finding, bool) {
	if u.lacksNamespace && x.isNamespaced(u) {
		return x.withoutNamespace(u), true
	}
	answer := lookup(t, *u.Reference)
	isPruned := len(answer.Providers) == 1 && answer.Providers[0].Origin == target.Recorded && t.Cluster.Prunes(u.ID)
	if len(answer.Providers) > 0 && !isPruned {
		return x.unplacedAccount(u, answer)
	}
	if hasOwnRule(t, u, answer) || x.mayBeUnbuilt(t, u) || !answer.Searched && x.isAppliedByHand(u) {
		return diag.Finding{}, false
	}
	miss, isNear := x.nearMiss(t, u)
	removed, isRemoved := x.removedProvider(t, u)
	f := finding(u, "nothing in the cluster's syncs provides %s")
	switch {
	case isRemoved || isPruned:
		f = finding(u, "this change removes %s")
		f.Help = "change this reference too, or keep the " + u.Kind
		if isRemoved {
			f.Help += ", which was in " + removed.Doc.File.Path
		}
	case answer.Searched:
		f = finding(u, "%s is neither applied nor on the cluster")
	case !isNear && !x.stopsApplier(u):
		return f, false
	}
	if isNear {
		f.Help = miss.help
	} else if answer.Presence == target.Unknown && !x.stopsApplier(u) {
		f.Doubts = f.Doubts.With(diag.UncheckedProvider, "")
	}
	if miss.provider.By != nil {
		f.Related = miss.provider.Related("what may have been meant")
		f.Group += " " + miss.provider.Doc.File.Path
	}
	return f, !miss.hasOwnRule
}

// finding takes a format for the missing object.
func finding(u use, format string) diag.Finding {
	return diag.Finding{
		Message: fmt.Sprintf(format, u.ID) + ", so " + u.effect, Group: u.String(),
		Help: "correct the name or declare the " + u.Kind + "; if it is created outside the repository, ignore this",
	}
}

// hasOwnRule reports whether another rule tells of the absence.
func hasOwnRule(t *target.Sync, u use, answer target.Answer) bool {
	isOfObject := slices.Equal(u.Path, diag.AtNamespace)
	if u.GroupKind == known.Namespace {
		return answer.Searched && isOfObject || t.Cluster.Prunes(u.ID)
	}
	lacksNamespace := u.Namespace != "" && t.Lookup(target.NamespaceID(u.Namespace)).Searched
	return lacksNamespace || answer.Searched && u.Need == ToAdmit && release.IsBuiltinGroup(u.from.GVK.Group)
}

// mayBeUnbuilt reports whether the object may be in a file that a fault of its own keeps from being read.
func (x *index) mayBeUnbuilt(t *target.Sync, u use) bool {
	for gap := range x.cluster.Gaps(u.ID) {
		switch {
		case gap.Cause == target.BrokenFile:
			return true
		case gap.Cause == target.UnreadChart:
			return false
		case gap.Cause == target.FailedBuild && !x.waiting[waitingSync{gap.Sync, u.ID}]:
			return !t.Declaration.Searched || t.IsWritten(u.ID)
		}
	}
	return false
}

// removedProvider returns what provided the object in the base.
func (x *index) removedProvider(t *target.Sync, u use) (target.ClusterObject, bool) {
	if t.Base == nil || t.Base.Cluster == nil || len(t.Base.Cluster.Syncs) == 0 {
		return target.ClusterObject{}, false
	}
	answer := lookup(t.Base.Cluster.Syncs[0], *u.Reference)
	for _, p := range answer.Providers {
		if p.By == nil || answer.Presence != target.Present {
			continue
		}
		// A sync that is no longer rendered may still have it.
		if now := t.Base.Successors[p.By]; now != nil && now.WhyUnchecked() == nil {
			return p.ClusterObject, true
		}
	}
	return target.ClusterObject{}, false
}

// stopsApplier reports whether the applier needs the object, and nothing out of sight could provide it.
func (x *index) stopsApplier(u use) bool {
	if u.Need != ToSync || !x.isWhole || u.anyNamespace {
		return false
	}
	// Secrets are kept out of Git on purpose, unless the namespace gets others from there.
	if u.GroupKind == known.Secret && len(x.candidatesFor(u).byName) == 0 {
		return false
	}
	// An applier's own objects come from a chart only where the index has a gap for that.
	isOwn := known.SteersApplier(u.GroupKind)
	// It is a health check, and any chart in the namespace may have the object.
	isWorkload := !isOwn && u.GroupKind != known.Secret && u.GroupKind != known.ConfigMap
	for gap := range x.cluster.Gaps(u.ID) {
		if gap.Cause == target.UnreadChart && !isOwn && !isWorkload {
			break
		}
		if isWorkload || !x.waiting[waitingSync{gap.Sync, u.ID}] {
			return false
		}
	}
	maker, isNamedAfter := x.namedAfter(u.ID)
	return isOwn || !isNamedAfter || x.waiting[waitingSync{x.declared[maker.ID()], u.ID}] && !isWorkload
}

func (x *index) isNamespaced(u use) bool {
	if namespaced, isBuiltin := release.Scope(u.GroupKind); isBuiltin {
		return namespaced
	}
	objects := x.cluster.OfKind(u.GroupKind)
	return slices.Contains(namespacedGroups, u.Group) || len(objects) > 0 && objects[0].Scope == catalog.Namespaced
}

func (x *index) withoutNamespace(u use) diag.Finding {
	f := diag.Finding{
		Message: fmt.Sprintf("this names %s without a namespace, and Flux has no default, so %s", u.ID, u.effect),
		Help:    "give the entry the namespace of the " + u.Kind,
	}
	if namespaces := x.cluster.NamespacesOf(u.GroupKind, u.Name); len(namespaces) == 1 && namespaces[0] != "" {
		f.Help = "add namespace: " + namespaces[0]
	}
	return f
}

var spansNamespaces target.Shared[*target.Sync, bool]

// unplacedAccount finds a binding's subject whose ServiceAccount names no namespace, although its
// sync declares the one that the binding expects, and others too. No default namespace is likely to fit.
func (x *index) unplacedAccount(u use, answer target.Answer) (diag.Finding, bool) {
	account := answer.Providers[0]
	if u.Need != toBeBound || u.anyNamespace || len(answer.Providers) > 1 || account.Origin != target.Declared {
		return diag.Finding{}, false
	}
	t := account.By
	isDeclared := slices.ContainsFunc(x.cluster.Find(target.NamespaceID(u.Namespace)),
		func(namespace target.ClusterObject) bool { return namespace.By == t })
	spans := spansNamespaces.Get(x.cluster, t, func() bool { return len(t.OfKind(known.Namespace)) > 2 })
	if account.Namespace != "" || account.PlacementUnknown || !isDeclared || !spans {
		return diag.Finding{}, false
	}
	f := finding(u, "nothing in the cluster's syncs provides %s")
	f.Help = fmt.Sprintf("the ServiceAccount in %s has no namespace: put it in %s", account.Where(), u.Namespace)
	f.Related = account.Related("the ServiceAccount")
	return f, true
}
