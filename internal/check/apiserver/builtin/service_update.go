package builtin

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	servicehelper "k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
)

const someAddress = "192.0.2.1"

// prepareServiceUpdate stands in for a Service's storage layer, which keeps what it once allocated.
func prepareServiceUpdate(service, old *core.Service) field.ErrorList {
	spec, was := &service.Spec, &old.Spec
	if servicehelper.NeedsHealthCheck(service) && servicehelper.NeedsHealthCheck(old) {
		was.HealthCheckNodePort = cmp.Or(was.HealthCheckNodePort, spec.HealthCheckNodePort)
		spec.HealthCheckNodePort = cmp.Or(spec.HealthCheckNodePort, was.HealthCheckNodePort)
	}
	hasAddress := spec.Type != core.ServiceTypeExternalName && was.Type != core.ServiceTypeExternalName
	if hasAddress && was.ClusterIP == "" {
		// The address that was allocated is not known, so it may be the new one. But it is an address.
		if was.ClusterIP, was.ClusterIPs = spec.ClusterIP, spec.ClusterIPs; spec.ClusterIP == core.ClusterIPNone {
			was.ClusterIP, was.ClusterIPs = someAddress, nil
		}
	}
	prepareService(old)
	if hasAddress {
		spec.ClusterIP, spec.IPFamilyPolicy = cmp.Or(spec.ClusterIP, was.ClusterIP), cmp.Or(spec.IPFamilyPolicy, was.IPFamilyPolicy)
		if len(spec.ClusterIPs) == 0 {
			spec.ClusterIPs = was.ClusterIPs
		}
		if len(spec.IPFamilies) == 0 {
			spec.IPFamilies = was.IPFamilies
		}
	}
	if slices.Equal(spec.ClusterIPs, was.ClusterIPs) && spec.ClusterIP != was.ClusterIP {
		// prepareService fills the list from the new address.
		spec.ClusterIPs = nil
	}
	if hasAddress && *spec.IPFamilyPolicy == core.IPFamilyPolicySingleStack {
		spec.ClusterIPs, spec.IPFamilies = primaryIfKept(spec.ClusterIPs, was.ClusterIPs), primaryIfKept(spec.IPFamilies, was.IPFamilies)
	}
	return prepareService(service)
}

// primaryIfKept drops the second address or family of a Service that goes back to a single stack.
func primaryIfKept[T comparable](list, old []T) []T {
	if len(list) > 1 && slices.Equal(list, old) {
		return list[:1]
	}
	return list
}
