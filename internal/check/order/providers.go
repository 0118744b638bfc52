package order

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

// providersOf returns the objects of the cluster's syncs that meet a need.
func providersOf(cluster *target.Cluster, n need) []target.ClusterObject {
	switch {
	case n.of == needCRD:
		return indexed(cluster, needCRD, kindsDefinedBy)[n.id]
	case n.of == aConsumer:
		return indexed(cluster, aConsumer, claimsMountedBy)[n.id]
	case n.id.GroupKind == known.Secret:
		return slices.Concat(cluster.Find(n.id), indexed(cluster, needObject, secretsMadeOf)[n.id])
	default:
		return cluster.Find(n.id)
	}
}

// indexed finds a cluster's objects by what they bring besides themselves.
func indexed(
	cluster *target.Cluster, key needed, brings func(target.PlacedObject) []known.ID,
) map[known.ID][]target.ClusterObject {
	return target.Shared(cluster, key, func() map[known.ID][]target.ClusterObject {
		providers := map[known.ID][]target.ClusterObject{}
		for _, t := range cluster.Syncs {
			for _, c := range t.Placed {
				for _, id := range brings(c) {
					if t.Sends(c.Object) {
						providers[id] = append(providers[id], target.ClusterObject{PlacedObject: c, By: t})
					}
				}
			}
		}
		return providers
	})
}

var crossplaneDefinition = schema.GroupKind{Group: "apiextensions.crossplane.io", Kind: "CompositeResourceDefinition"}

func kindsDefinedBy(c target.PlacedObject) (kinds []known.ID) {
	switch c.GroupKind() {
	case known.CRD, known.ConstraintTemplate:
		if crd := catalog.NewCRD(c.Object.Object); crd != nil {
			kinds = append(kinds, known.ID{GroupKind: crd.Kind})
		}
	case crossplaneDefinition:
		spec := c.Tree().Get("spec")
		for _, names := range []string{"names", "claimNames"} {
			kinds = append(kinds, known.ID{GroupKind: schema.GroupKind{Group: spec.Get("group").Str(), Kind: spec.Get(names, "kind").Str()}})
		}
	}
	return kinds
}

// secretsMadeOf knows the kinds from which a controller makes a Secret.
func secretsMadeOf(c target.PlacedObject) []known.ID {
	var name string
	switch c.GroupKind() {
	case schema.GroupKind{Group: "external-secrets.io", Kind: "ExternalSecret"}:
		made := c.Tree().Get("spec", "target")
		if policy := made.Get("creationPolicy").Str(); policy != "Merge" && policy != "None" {
			name = cmp.Or(made.Get("name").Str(), c.Name)
		}
	case schema.GroupKind{Group: "bitnami.com", Kind: "SealedSecret"}:
		name = c.Name
	case schema.GroupKind{Group: "cert-manager.io", Kind: "Certificate"}:
		name = c.Tree().Get("spec", "secretName").Str()
	}
	if name == "" {
		return nil
	}
	return []known.ID{{GroupKind: known.Secret, Namespace: c.Namespace, Name: name}}
}

func claimsMountedBy(c target.PlacedObject) (claims []known.ID) {
	if !workload.Possible(c.GroupKind()) {
		return nil
	}
	for _, pod := range workload.Pods(c.GroupKind(), c.Tree()) {
		eachMount(pod, func(kind schema.GroupKind, name workload.Part) {
			if kind == claim && name.Str() != "" {
				claims = append(claims, known.ID{GroupKind: claim, Namespace: c.Namespace, Name: name.Str()})
			}
		})
	}
	return claims
}
