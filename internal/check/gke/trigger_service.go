package gke

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

const (
	gkeClassPrefix       = "networking.gke.io/l4-"
	internalClass        = gkeClassPrefix + "regional-internal"
	backendServicesClass = gkeClassPrefix + "regional-external"
)

func annotation(object manifest.Field, key string) string {
	return object.Get("metadata", "annotations", key).Str()
}

func udpServicePort(service manifest.Field) diag.Path {
	return first(service.Each("spec", "ports"), func(port manifest.Field) diag.Path {
		return equals(port, "UDP",
			"protocol")
	})
}

func staleNEGPort(service manifest.Field) diag.Path {
	const key = "cloud.google.com/neg"
	var neg struct {
		ExposedPorts map[int64]struct{} `json:"exposed_ports"`
	}
	if json.Unmarshal([]byte(annotation(service, key)), &neg) != nil {
		return nil
	}
	for port := range service.Each("spec", "ports") {
		delete(neg.ExposedPorts, port.Get("port").Int())
	}
	return when(len(neg.ExposedPorts) > 0, service, "metadata", "annotations", key)
}

func balancerClass(service manifest.Field) string {
	return service.Get("spec", "loadBalancerClass").Str()
}

// loadBalancer leaves out a Service whose class hands it to another controller than GKE's.
func loadBalancer(service manifest.Field) diag.Path {
	if class := balancerClass(service); class != "" && !strings.HasPrefix(class, gkeClassPrefix) {
		return nil
	}
	return equals(service, "LoadBalancer", "spec", "type")
}

func isInternal(service manifest.Field) bool {
	written := cmp.Or(annotation(service, "networking.gke.io/load-balancer-type"), annotation(service, "cloud.google.com/load-balancer-type"))
	return strings.EqualFold(written, "Internal") || strings.HasPrefix(balancerClass(service), internalClass)
}

func internalWithoutSubsetting(service manifest.Field) diag.Path {
	if !isInternal(service) || balancerClass(service) == internalClass {
		return nil
	}
	return loadBalancer(service)
}

func onInstanceGroups(service manifest.Field) diag.Path {
	switch {
	case isInternal(service) && annotation(service, "gke.googleapis.com/subsetting") == "true":
		return nil
	case isInternal(service):
		return internalWithoutSubsetting(service)
	case annotation(service, "cloud.google.com/l4-rbs") == "enabled", balancerClass(service) == backendServicesClass:
		return nil
	}
	return loadBalancer(service)
}

// behind returns the package's Pods that a Service selects.
func behind(p *Package, service parsed) []pod {
	selector := service.root.Get("spec", "selector").Fields()
	var selected []pod
	for _, pod := range p.allPods() {
		differs := func(label tree.Node) bool { return pod.Get("metadata", "labels", label.Key).Str() != label.Str() }
		if len(selector) > 0 && pod.owner.Namespace == service.Namespace && !slices.ContainsFunc(selector, differs) {
			selected = append(selected, pod)
		}
	}
	return selected
}

func servicesOverPods(p *Package) []Match {
	for _, service := range p.ofKind("", "Service") {
		if len(behind(p, service)) > 0 {
			return []Match{{Object: service.Object, Path: diag.At("spec", "selector")}}
		}
	}
	return nil
}

func remappedPortsUnderPolicy(p *Package) []Match {
	policies := ingressPolicies(p)
	var found matchList
	for _, service := range p.ofKind("", "Service") {
		if len(policies[service.Namespace]) == 0 {
			continue
		}
		for _, pod := range behind(p, service) {
			podLabels := labels.Set{}
			for _, label := range pod.Get("metadata", "labels").Fields() {
				podLabels[label.Key] = label.Str()
			}
			if slices.ContainsFunc(policies[service.Namespace], func(policy labels.Selector) bool { return policy.Matches(podLabels) }) {
				found.add(service.Object, first(service.root.Each("spec", "ports"), remappedOn(pod.Pod)))
			}
		}
	}
	return found
}

// ingressPolicies returns, by namespace, the selectors of the NetworkPolicies that restrict ingress.
func ingressPolicies(p *Package) map[string][]labels.Selector {
	selectors := map[string][]labels.Selector{}
	for _, policy := range p.ofKind("networking.k8s.io", "NetworkPolicy") {
		var spec struct {
			PodSelector metav1.LabelSelector `json:"podSelector"`
			PolicyTypes []string             `json:"policyTypes"`
		}
		if policy.root.Get("spec").Decode(&spec) != nil || len(spec.PolicyTypes) > 0 && !slices.Contains(spec.PolicyTypes, "Ingress") {
			continue
		}
		if selector, err := metav1.LabelSelectorAsSelector(&spec.PodSelector); err == nil {
			selectors[policy.Namespace] = append(selectors[policy.Namespace], selector)
		}
	}
	return selectors
}

func remappedOn(pod workload.Pod) probe {
	return func(port manifest.Field) diag.Path {
		target := port.Get("targetPort")
		number := target.Int()
		for _, container := range pod.Containers() {
			for named := range container.Each("ports") {
				if target.Str() != "" && named.Get("name").Str() == target.Str() {
					number = named.Get("containerPort").Int()
				}
			}
		}
		return when(number != 0 && number != port.Get("port").Int(), port, "targetPort")
	}
}
