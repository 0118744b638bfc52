package builtin

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	servicehelper "k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
)

// anyNodePort stands for one that the server would allocate.
const anyNodePort = 32767

// prepareService stands in for a Service's storage layer, as far as that does
// not depend on the cluster's address families and ranges.
func prepareService(service *core.Service) field.ErrorList {
	spec := &service.Spec
	if spec.ClusterIP != "" && len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	if spec.Type == core.ServiceTypeExternalName {
		return nil
	}
	if spec.IPFamilyPolicy == nil {
		spec.IPFamilyPolicy = new(core.IPFamilyPolicySingleStack)
		if spec.ClusterIP == core.ClusterIPNone && len(spec.Selector) == 0 {
			spec.IPFamilyPolicy = new(core.IPFamilyPolicyRequireDualStack)
		}
	}
	errs := repeatedNodePorts(spec)
	if servicehelper.NeedsHealthCheck(service) && spec.HealthCheckNodePort == 0 {
		spec.HealthCheckNodePort = anyNodePort
	}
	twoFamilies := len(spec.IPFamilies) == 2 && spec.IPFamilies[0] != spec.IPFamilies[1]
	if *spec.IPFamilyPolicy == core.IPFamilyPolicySingleStack && (twoFamilies || len(spec.ClusterIPs) == 2) {
		errs = append(errs, field.Invalid(field.NewPath("spec", "ipFamilyPolicy"), spec.IPFamilyPolicy,
			"must be RequireDualStack or PreferDualStack when there are two IP families or cluster IPs"))
	}
	return errs
}

// repeatedNodePorts finds what the allocator would: only entries of one port may share a node port.
func repeatedNodePorts(spec *core.ServiceSpec) field.ErrorList {
	if spec.Type != core.ServiceTypeNodePort && spec.Type != core.ServiceTypeLoadBalancer {
		return nil
	}
	var errs field.ErrorList
	owners := map[int32]int32{}
	for i, port := range spec.Ports {
		if owner, taken := owners[port.NodePort]; taken && owner != port.Port {
			errs = append(errs, field.Duplicate(field.NewPath("spec", "ports").Index(i).Child("nodePort"), port.NodePort))
		} else if port.NodePort != 0 {
			owners[port.NodePort] = port.Port
		}
	}
	if _, taken := owners[spec.HealthCheckNodePort]; taken {
		errs = append(errs, field.Duplicate(field.NewPath("spec", "healthCheckNodePort"), spec.HealthCheckNodePort))
	}
	return errs
}
