package order

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

// providedBy returns what an object brings besides itself: a kind, or the Secret that a controller makes of it.
func providedBy(c target.Copy) (known.ID, bool) {
	var secret string
	switch c.GroupKind().String() {
	case known.CRD.String(), known.ConstraintTemplate.String():
		if crd := catalog.NewCRD(c.Object.Object); crd != nil {
			return known.ID{GroupKind: crd.Kind}, true
		}
	case "ExternalSecret.external-secrets.io":
		made := c.Tree().Get("spec", "target")
		if policy := made.Get("creationPolicy").Str(); policy != "Merge" && policy != "None" {
			secret = cmp.Or(made.Get("name").Str(), c.Name)
		}
	case "SealedSecret.bitnami.com":
		secret = c.Name
	case "Certificate.cert-manager.io":
		secret = c.Tree().Get("spec", "secretName").Str()
	}
	return known.ID{GroupKind: known.Secret, Namespace: c.Namespace, Name: secret}, secret != ""
}

// indirectProviders finds a cluster's objects by what they bring besides themselves.
type indirectProviders map[known.ID][]target.Applied

// providersOf returns the objects of the cluster's syncs that bring what has the identity.
func providersOf(cluster *target.Cluster, id known.ID) []target.Applied {
	type key struct{}
	indirect := target.Shared(cluster, key{}, func() indirectProviders {
		providers := indirectProviders{}
		for _, t := range cluster.Syncs {
			for _, c := range t.Copies {
				if id, provides := providedBy(c); provides && t.Sends(c.Object) {
					providers[id] = append(providers[id], target.Applied{Copy: c, By: t})
				}
			}
		}
		return providers
	})
	if id.Name == "" {
		return indirect[id]
	}
	return slices.Concat(cluster.Find(id), indirect[id])
}
