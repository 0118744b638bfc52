package exclusive

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Services claim node ports, whatever their protocol, and cluster IPs.
var Services = Kind{
	GroupKind: known.Service,
	Claims:    addresses, Keeps: keepsAddress,
}

// PriorityClasses claim to be the default.
var PriorityClasses = Kind{
	GroupKind: known.PriorityClass,
	Claims: func(class *tree.Node) []Claim {
		if class.Get("globalDefault").Bool() {
			return []Claim{{"globalDefault", diag.At("globalDefault")}}
		}
		return nil
	},
	Keeps: func(Claim, *tree.Node) bool { return false },
}

func addresses(service *tree.Node) (claims []Claim) {
	spec := manifest.Field{Node: service}.Child("spec")
	for _, ip := range append([]manifest.Field{spec.Child("clusterIP")}, slices.Collect(spec.Each("clusterIPs"))...) {
		if address, err := netip.ParseAddr(ip.Str()); err == nil {
			claims = append(claims, Claim{"the cluster IP " + address.String(), ip.Path})
		}
	}
	if hasNodePorts(service) {
		ports := []manifest.Field{spec.Child("healthCheckNodePort")}
		for port := range spec.Each("ports") {
			ports = append(ports, port.Child("nodePort"))
		}
		for _, port := range ports {
			if port.Int() > 0 {
				claims = append(claims, Claim{fmt.Sprint("the node port ", port.Int()), port.Path})
			}
		}
	}
	// A Service may name one port for TCP and UDP, and its address in two fields.
	seen := map[string]bool{}
	return slices.DeleteFunc(claims, func(c Claim) (repeated bool) {
		repeated, seen[c.What] = seen[c.What], true
		return repeated
	})
}

func hasNodePorts(service *tree.Node) bool {
	kind := service.Get("spec", "type").Str()
	return kind == "NodePort" || kind == "LoadBalancer"
}

// keepsAddress follows the server, which keeps what it has allocated unless the manifest names something else.
func keepsAddress(claim Claim, manifest *tree.Node) bool {
	switch claim.Path[1].Key {
	case "ports":
		return hasNodePorts(manifest) && slices.ContainsFunc(manifest.Get("spec", "ports").Items(), func(port tree.Node) bool { return port.Get("nodePort").Int() == 0 })
	case "healthCheckNodePort":
		return hasNodePorts(manifest) && manifest.Get("spec", "externalTrafficPolicy").Str() == "Local"
	default:
		return manifest.Get("spec", "type").Str() != "ExternalName"
	}
}
