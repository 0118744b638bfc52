package gke

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

const (
	gatewayGroup    = "gateway.networking.k8s.io"
	gkeNetworkGroup = "networking.gke.io"
)

// hostPort finds a container's host port of the protocol, or of any if that is empty.
func hostPort(protocol string) probe {
	return func(container manifest.Field) diag.Path {
		return first(container.Each("ports"), func(port manifest.Field) diag.Path {
			return when(port.Get("hostPort").Int() != 0 && (protocol == "" || port.Get("protocol").Str() == protocol), port, "hostPort")
		})
	}
}

func isIngress(o Object) bool { return o.GVK.Group == "networking.k8s.io" && o.Kind == "Ingress" }

func googleCertificate(gateway manifest.Field) diag.Path {
	if path := has("metadata", "annotations", "networking.gke.io/certmap")(gateway); path != nil {
		return path
	}
	return first(gateway.Each("spec", "listeners"), has("tls", "options", "networking.gke.io/pre-shared-certs"))
}

func isAlphaGateway(o Object) bool { return o.GVK.Group == gatewayGroup && o.GVK.Version == "v1alpha2" }

// alphaGatewayCRDs goes by name first, since CRDs are large.
func alphaGatewayCRDs(p *Package) []Match {
	var found matchList
	for _, crd := range p.where(func(o Object) bool {
		return o.Kind == "CustomResourceDefinition" && strings.HasSuffix(o.Name, "."+gatewayGroup)
	}) {
		found.add(crd, first(manifest.Field{Node: crd.Tree()}.Each("spec", "versions"),
			func(version manifest.Field) diag.Path {
				return equals(version, "v1alpha2", "name")
			}))
	}
	return found
}

func longDeviceName(network manifest.Field) diag.Path {
	return when(network.Get("spec", "type").Str() == "Device" && len(network.Get("metadata", "name").Str()) > 41, network, "metadata", "name")
}

func prunedFQDNPolicies(p *Package) []Match {
	var found []Match
	for _, o := range p.Pruned(schema.GroupKind{Group: gkeNetworkGroup, Kind: "FQDNNetworkPolicy"}) {
		found = append(found, Match{Object: o})
	}
	return found
}
