// Package outcome finds the changes that an accepted update does not bring about.
package outcome

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/merge"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/managed"
	"github.com/knvet/knvet/internal/read/tree"
)

// Update is one that the server accepts. Its objects are in one version, with their defaults.
type Update struct {
	api.Request
	Live  api.Live
	Rules api.MergeRules
	// Stored is the object after the update, and Fresh what a create of the manifest would give.
	Stored, Fresh map[string]any
}

// comparison holds the fields in which the two objects differ, and who set them.
type comparison struct {
	Update
	stored, fresh *tree.Node
	// extra are only in the stored object, missing only in the fresh one, and different in both.
	extra, missing, different *fieldpath.Set
	// written are the manifest's fields, earlier those of the manifest before it, and others those of other managers.
	written, earlier, others *fieldpath.Set
}

// Faults returns where the stored object would differ from what the manifest says. It leaves out
// what the server chose and what another manager owns: a field counts only if a manifest wrote it.
func Faults(u Update) []api.Fault {
	c, err := compare(u)
	if err != nil {
		// An older release's object need not fit the newest one's schema.
		return nil
	}
	return slices.Concat(c.lost(), c.kept(), c.stalePolicyTypes())
}

func compare(u Update) (*comparison, error) {
	fresh, freshErr := merge.Typed(u.Rules, u.Fresh)
	stored, storedErr := merge.Typed(u.Rules, u.Stored)
	written, writtenErr := merge.FieldsOf(u.Rules, u.Object.Object())
	earlier, others, ownershipErr := merge.Ownership(u.Rules, u.Request, u.Live)
	if err := errors.Join(freshErr, storedErr, writtenErr, ownershipErr); err != nil {
		return nil, err
	}
	differences, err := fresh.Compare(stored)
	if err != nil {
		return nil, err
	}
	if api.IsSecret(u.Request) {
		written, earlier = withStringDataAsData(written), withStringDataAsData(earlier)
	}
	return &comparison{
		Update: u, stored: api.MustTree(u.Stored), fresh: api.MustTree(u.Fresh),
		extra: differences.Added, missing: differences.Removed, different: differences.Modified,
		written: written, earlier: earlier, others: others,
	}, nil
}

// withStringDataAsData adds the keys of data that the server writes from stringData.
func withStringDataAsData(fields *fieldpath.Set) *fieldpath.Set {
	data := &fieldpath.Set{}
	for path := range fields.All() {
		if len(path) == 2 && nameOf(path[0]) == "stringData" {
			data.Insert(fieldpath.MakePathOrDie("data", nameOf(path[1])))
		}
	}
	return fields.Union(data)
}

// lost finds what the manifest says and the stored object would not.
func (c *comparison) lost() (faults []api.Fault) {
	// A change to one of two entries with the same merge key may show in several fields of both.
	said, lost := map[string]bool{}, c.missing.Union(c.different).Intersection(c.written)
	for path := range lost.All() {
		at, wanted := managed.Find(c.Object, path)
		_, got := managed.Find(c.stored, path)
		if !isUsers(path) || isZero(wanted) || holds(got, wanted) || hasAncestorIn(lost, path) {
			continue
		}
		if fault, subject := c.lostFault(at, wanted, got); !said[subject] {
			said[subject], faults = true, append(faults, fault)
		}
	}
	return faults
}

// kept finds what the manifest no longer says and the stored object still would.
func (c *comparison) kept() (faults []api.Fault) {
	said := map[string]bool{}
	for path := range c.earlier.Leaves().Intersection(c.extra.Union(c.different)).All() {
		// The server takes an empty value for none.
		if _, now := managed.Find(c.Object, path); c.written.Has(path) && (now == nil || !isZero(now)) {
			continue
		}
		path = c.extraEntryAround(path)
		at, value := managed.Find(c.stored, path)
		isEntry := path[len(path)-1].Key != nil
		if !isUsers(path) || !value.IsSet() || value.Kind() == tree.Map && !isEntry || c.othersOwn(path) || c.isAllocated(at, value) || said[at.String()] {
			continue
		}
		said[at.String()], faults = true, append(faults, c.keptFault(path, at, value))
	}
	return faults
}

// extraEntryAround returns the outermost list entry on a path that only the stored object has, or else the path.
func (c *comparison) extraEntryAround(path fieldpath.Path) fieldpath.Path {
	for i, step := range path {
		if step.Key != nil && c.extra.Has(path[:i+1]) {
			return path[:i+1]
		}
	}
	return path
}

// othersOwn reports whether another manager owns the field, or one inside it.
func (c *comparison) othersOwn(path fieldpath.Path) bool {
	inside := c.others
	for _, step := range path {
		inside = inside.WithPrefix(step)
	}
	return c.others.Has(path) || !inside.Empty()
}

// isAllocated recognises a value that a fresh create would leave to the server, which might well choose this one.
func (c *comparison) isAllocated(at diag.Path, value *tree.Node) bool {
	allocated := []string{"clusterIP", "clusterIPs", "ipFamilies", "nodePort", "healthCheckNodePort"}
	return c.GVK.GroupKind() == known.Service && slices.Contains(allocated, api.NameOf(at)) && value.Str() != corev1.ClusterIPNone
}

// stalePolicyTypes finds the one choice of the server's that undoes a change: it derives a
// NetworkPolicy's policyTypes from its rules only once, and they decide which rules count.
func (c *comparison) stalePolicyTypes() []api.Fault {
	types := fieldpath.MakePathOrDie("spec", "policyTypes")
	if c.GVK.GroupKind() != (schema.GroupKind{Group: networkingv1.GroupName, Kind: "NetworkPolicy"}) ||
		!c.different.Has(types) || c.written.Has(types) || c.earlier.Has(types) || c.othersOwn(types) {
		return nil
	}
	fault := api.Fault{Reason: api.Ineffective, Finding: diag.Finding{
		Path:    diag.At("spec", "egress"),
		Help:    "write policyTypes: [Ingress, Egress]",
		Message: "the egress rules would have no effect, since the live object keeps the policyTypes that the server derived when it had none",
	}}
	if len(c.Object.Get("spec", "egress").Items()) == 0 {
		fault.Path, fault.Help = diag.At("spec"), "write policyTypes: [Ingress]"
		fault.Message = "the policy would allow no egress at all, since the live object keeps Egress in its policyTypes"
	}
	return []api.Fault{fault}
}
