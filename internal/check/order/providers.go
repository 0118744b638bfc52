package order

import (
	"github.com/knvet/knvet/internal/check/reference"
	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

// providersOf returns the objects of the cluster's syncs that meet a need.
// It returns none if the cluster may have it without them.
func providersOf(t *target.Sync, n need) (objects []target.ClusterObject) {
	switch n.of {
	case needCRD:
		return t.Cluster.Definers(n.id.GroupKind)
	case needConsumer:
		return consumers(t.Cluster)[n.id]
	}
	answer := t.Lookup(n.id)
	// A sync's own namespace is made for it, or it could keep no record there.
	if answer.Presence != target.Present || n.id == target.NamespaceID(t.Settings.Namespace) {
		return nil
	}
	for _, provider := range answer.Providers {
		if provider.Origin != target.Declared && provider.Origin != target.Generated {
			return nil
		}
		objects = append(objects, provider.ClusterObject)
	}
	return objects
}

// consumers holds the objects whose Pods mount each claim.
var consumers = target.PerCluster(func(c *target.Cluster) map[known.ID][]target.ClusterObject {
	byClaim := map[known.ID][]target.ClusterObject{}
	for object := range c.Objects() {
		if !workload.Possible(object.GroupKind()) {
			continue
		}
		for _, pod := range workload.Pods(object.GroupKind(), object.Tree()) {
			for _, r := range reference.OfPod(pod, object.Namespace) {
				if r.GroupKind == known.Claim {
					byClaim[r.ID] = append(byClaim[r.ID], object)
				}
			}
		}
	}
	return byClaim
})
