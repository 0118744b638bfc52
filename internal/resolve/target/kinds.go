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

// LookupKind says whether the cluster serves an object's kind. Only a snapshot can show that it does not,
// and a definition that knvet has from elsewhere does not show that it does.
func (t *Sync) LookupKind(o *Object) Answer {
	kind := o.GroupKind()
	if comesWithCluster(kind) || t.Live == nil || o.CRD == nil && o.Availability == catalog.Unserved {
		return Answer{}
	}
	for _, definition := range t.Cluster.Definers(kind) {
		if definition.By != t || definition.On.And(o.On) != "" {
			return Answer{Presence: Present, Providers: []Provider{{Origin: Declared, ClusterObject: definition}}}
		}
	}
	crd := o.crdName()
	lacked := lackedKinds.Get(t.Cluster, liveKind{t.Live, kind, crd}, func() bool { return t.Live.LacksKind(kind, crd) })
	// A snapshot is of one cluster, which may not be one that gets the object.
	if !lacked || o.On != t.Everywhere || t.MayHaveMissed(kind.Group, kind.Kind) {
		return Answer{}
	}
	for range t.Cluster.Gaps(known.ID{GroupKind: known.CRD, Name: kind.Group}) {
		return Answer{Presence: Unknown, Searched: true}
	}
	return Answer{Presence: Absent, Searched: true}
}

func comesWithCluster(kind schema.GroupKind) bool {
	return release.IsBuiltinGroup(kind.Group) || known.IsAggregated(kind.Group) || kind == known.ResourceGroup ||
		kind.Group == known.ConfigSyncGroup || kind.Group == known.ConfigManagementGroup || known.IsDirective(kind)
}

var lackedKinds Shared[liveKind, bool]

type liveKind struct {
	live *snapshot.Snapshot
	kind schema.GroupKind
	crd  string
}

// crdName is a guess unless the kind's definition is available.
func (o *Object) crdName() string {
	if o.CRD != nil && o.CRD.Resource != "" {
		return o.CRD.Resource + "." + o.GVK.Group
	}
	plural, _ := meta.UnsafeGuessKindToResource(o.GVK)
	return plural.GroupResource().String()
}

// Definers returns the objects of the cluster's syncs that make it serve a kind.
func (c *Cluster) Definers(kind schema.GroupKind) []ClusterObject { return definersByKind(c)[kind] }

var crossplaneDefinition = schema.GroupKind{Group: "apiextensions.crossplane.io", Kind: "CompositeResourceDefinition"}

var definersByKind = PerCluster(func(c *Cluster) map[schema.GroupKind][]ClusterObject {
	byKind := map[schema.GroupKind][]ClusterObject{}
	for _, applied := range slices.Concat(c.OfKind(known.CRD), c.OfKind(known.ConstraintTemplate)) {
		if crd := catalog.NewCRD(applied.Object.Object); crd != nil {
			byKind[crd.Kind] = append(byKind[crd.Kind], applied)
		}
	}
	for _, applied := range c.OfKind(crossplaneDefinition) {
		spec := applied.Tree().Get("spec")
		for _, names := range []string{"names", "claimNames"} {
			kind := schema.GroupKind{Group: spec.Get("group").Str(), Kind: spec.Get(names, "kind").Str()}
			byKind[kind] = append(byKind[kind], applied)
		}
	}
	return byKind
})

// DefinesGroup reports whether a sync of the cluster applies the definition of some kind in the group.
func (c *Cluster) DefinesGroup(group string) bool { return definedGroups(c)[group] }

var definedGroups = PerCluster(func(c *Cluster) map[string]bool {
	groups := map[string]bool{}
	for kind := range definersByKind(c) {
		groups[kind.Group] = true
	}
	return groups
})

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
		return o.CRD != nil && len(o.CRD.Served) == 0 && !o.CRD.Malformed || t.LookupKind(o).IsProvedAbsent()
	}
}
