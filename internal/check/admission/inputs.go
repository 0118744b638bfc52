package admission

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/defaults"
	"github.com/knvet/knvet/internal/check/admission/gatekeeper"
	"github.com/knvet/knvet/internal/check/admission/kyverno"
	"github.com/knvet/knvet/internal/check/admission/limitrange"
	"github.com/knvet/knvet/internal/check/admission/quota"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// inputs matches the objects that a plugin may read while it reviews another.
type inputs struct {
	kinds map[schema.GroupKind]bool
	// quotas holds the namespaces that have one, where every object counts. It holds "" for one that may be in any.
	quotas map[string]bool
}

func inputsOf(cluster *target.Cluster) inputs {
	in := inputs{quotas: map[string]bool{}, kinds: map[schema.GroupKind]bool{
		known.Namespace: true, limitrange.Kind: true, defaults.PriorityClass: true, defaults.StorageClass: true, defaults.IngressClass: true,
	}}
	var snapshots []*snapshot.Snapshot
	for _, t := range cluster.Syncs {
		for _, o := range t.All {
			in.addReferences(o.Object)
			if o.Local && o.Is(quota.Kind) {
				in.quotas[o.Namespace] = true
			}
		}
		for _, c := range t.Placed {
			if c.Is(quota.Kind) {
				in.quotas[c.Namespace] = true
			}
		}
		if !slices.Contains(snapshots, t.Live) {
			snapshots = append(snapshots, t.Live)
			for _, live := range t.Live.All() {
				in.addReferences(live)
				if live.Is(quota.Kind) {
					in.quotas[live.Namespace] = true
				}
			}
		}
	}
	return in
}

func (in inputs) addReferences(o *manifest.Object) {
	switch {
	case o.GVK.Group == admissionv1.GroupName:
		params := o.Tree().Get("spec", "paramKind")
		in.kinds[schema.FromAPIVersionAndKind(params.Get("apiVersion").Str(), params.Get("kind").Str()).GroupKind()] = true
	case kyverno.IsGroup(o.GVK.Group):
		for _, id := range kyverno.ConfigMaps(o.Tree()) {
			in.kinds[id.GroupKind] = true
		}
	case o.Is(gatekeeper.ConfigKind) || o.Is(gatekeeper.SyncSetKind):
		for _, kind := range gatekeeper.SyncedKinds(o.Tree()) {
			in.kinds[kind.GroupKind()] = true
		}
	}
}

func (in inputs) has(c target.PlacedObject) bool {
	group := c.GVK.Group
	return in.kinds[c.GroupKind()] || in.quotas[""] || in.quotas[c.Namespace] ||
		group == admissionv1.GroupName || gatekeeper.IsGroup(group) || kyverno.IsGroup(group)
}
