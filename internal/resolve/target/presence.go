package target

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/snapshot"
)

// Presence says whether something is on a sync's cluster, or will be once all its syncs have applied.
type Presence uint8

const (
	// Unproved is what no sync applies and no snapshot looked for.
	Unproved Presence = iota
	// Present is applied by a sync, or in the snapshot.
	Present
	// Absent is proved missing by the snapshot, and applied by no sync.
	Absent
	// MaybeAbsent is Absent, but that another sync of the cluster could not be read in full.
	MaybeAbsent
)

// IsAbsent reports whether the snapshot lacks it and no sync is known to apply it.
func (p Presence) IsAbsent() bool { return p == Absent || p == MaybeAbsent }

// Presence tells of an object. What is in a Namespace that the snapshot lacks is absent too.
func (t *Sync) Presence(id known.ID) Presence {
	switch {
	case t.Live.Get(id) != nil || t.isApplied(id):
		return Present
	case !t.Live.Lacks(id) && (id.Namespace == "" || !t.Live.Lacks(NamespaceID(id.Namespace))), t.MayHaveMissed(id.Kind, id.Name):
		return Unproved
	default:
		return t.absence()
	}
}

func (t *Sync) isApplied(id known.ID) bool {
	// An object that names no namespace may be applied to any.
	return len(t.Cluster.Find(id)) > 0 || id.Namespace != "" && len(t.Cluster.Find(known.ID{GroupKind: id.GroupKind, Name: id.Name})) > 0 ||
		id.GroupKind == known.Namespace && t.Cluster.CreatesNamespace(id.Name)
}

func (t *Sync) absence() Presence {
	if len(t.Cluster.Syncs) > 1 && !t.Cluster.Complete() {
		return MaybeAbsent
	}
	return Absent
}

// CreatesNamespace reports whether one of the cluster's syncs creates it without declaring it.
func (c *Cluster) CreatesNamespace(name string) bool {
	return Shared(c, known.Namespace, c.createdNamespaces)[name]
}

func (c *Cluster) createdNamespaces() map[string]bool {
	created := map[string]bool{}
	for _, t := range c.Syncs {
		if t.Declaration.CreatesNamespace {
			created[t.Settings.Namespace] = true
		}
		if t.ImpliesNamespaces() {
			for _, object := range t.Placed {
				created[object.Namespace] = true
			}
		}
	}
	return created
}

// KindPresence tells of an object's kind. A definition at hand is no proof that the cluster has it.
func (t *Sync) KindPresence(o *Object) Presence {
	kind := o.GroupKind()
	if release.IsBuiltinGroup(kind.Group) || known.IsAggregated(kind.Group) || kind == known.ResourceGroup ||
		kind.Group == known.ConfigSyncGroup || kind.Group == known.ConfigManagementGroup || known.IsDirective(kind) {
		return Unproved
	}
	if t.Live == nil || o.CRD == nil && o.Availability == catalog.Unserved {
		return Unproved
	}
	crd := o.crdName()
	for _, definition := range Shared(t.Cluster, known.CRD, t.Cluster.definitions)[kind] {
		if definition.By != t || definition.On.And(o.On) != "" {
			return Present
		}
	}
	// A snapshot is of one cluster, which may not be one that gets the object.
	if o.On != t.Everywhere || !Shared(t.Cluster, liveKind{t.Live, kind, crd}, func() bool { return t.Live.LacksKind(kind, crd) }) ||
		t.MayHaveMissed(kind.Group, kind.Kind) {
		return Unproved
	}
	return t.absence()
}

type liveKind struct {
	live *snapshot.Snapshot
	kind schema.GroupKind
	crd  string
}

// crdName is a guess unless the kind's definition is at hand.
func (o *Object) crdName() string {
	if o.CRD != nil && o.CRD.Resource != "" {
		return o.CRD.Resource + "." + o.GVK.Group
	}
	plural, _ := meta.UnsafeGuessKindToResource(o.GVK)
	return plural.GroupResource().String()
}

// definitions returns the CRDs and ConstraintTemplates that the cluster's syncs apply, by the kind that they define.
func (c *Cluster) definitions() map[schema.GroupKind][]ClusterObject {
	byKind := map[schema.GroupKind][]ClusterObject{}
	for _, applied := range slices.Concat(c.OfKind(known.CRD), c.OfKind(known.ConstraintTemplate)) {
		if crd := catalog.NewCRD(applied.Object.Object); crd != nil {
			byKind[crd.Kind] = append(byKind[crd.Kind], applied)
		}
	}
	return byKind
}

// DefinesGroup reports whether a sync of the cluster applies the definition of some kind in the group.
func (c *Cluster) DefinesGroup(group string) bool {
	return Shared(c, known.CRD, func() map[string]bool {
		groups := map[string]bool{}
		for kind := range Shared(c, known.CRD, c.definitions) {
			groups[kind.Group] = true
		}
		return groups
	})[group]
}

// HasUnknownKind reports whether the cluster has the object's kind at no version, by proof or by the user's word.
func (t *Sync) HasUnknownKind(o *Object) bool {
	switch {
	case o.Availability == catalog.Unknown && t.Settings.UnknownKinds == settings.RefuseUnknown:
		return true
	case o.Availability == catalog.Unknown && t.Settings.UnknownKinds == settings.IgnoreUnknown:
		return false
	case o.Availability == catalog.Unserved && o.CRD == nil:
		successor, found := t.Version.Minor.Successor(o.GVK)
		return !found || successor.Group != o.GVK.Group
	default:
		return o.CRD != nil && len(o.CRD.Served) == 0 && !o.CRD.Malformed || t.KindPresence(o) == Absent
	}
}
