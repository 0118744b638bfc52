package gke

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

// firstWorkload parses no further than it must.
func firstWorkload(p *Package) []Match {
	for _, o := range p.where(mayRunPods) {
		if pods := parse(o).pods(); len(pods) > 0 {
			return []Match{{Object: o, Path: pods[0].Path.Key("spec")}}
		}
	}
	return nil
}

func googleAccount(account manifest.Field) diag.Path {
	return has("metadata", "annotations", "iam.gke.io/gcp-service-account")(account)
}

// unlimitedContainers leaves out the namespaces where a LimitRange gives a default.
func unlimitedContainers(p *Package) []Match {
	defaulted := map[string]bool{}
	for _, limitRange := range p.ofKind("", "LimitRange") {
		for item := range limitRange.root.Each("spec", "limits") {
			if item.Get("type").Str() == "Container" && (item.Get("default", "memory").IsSet() || item.Get("max", "memory").IsSet()) {
				defaulted[limitRange.Namespace] = true
			}
		}
	}
	return slices.DeleteFunc(inContainers(noMemoryLimit)(p), func(s Match) bool { return defaulted[s.Object.Namespace] })
}

func noMemoryLimit(container manifest.Field) diag.Path {
	limit := []string{"resources", "limits", "memory"}
	return when(!container.Get(limit...).IsSet(), container, limit...)
}

func gvisor(pod workload.Pod) diag.Path {
	return equals(pod.Field, "gvisor", "spec", "runtimeClassName")
}

func extendedDuration(pod workload.Pod) diag.Path {
	return equals(pod.Field, "false", "metadata", "annotations", "cluster-autoscaler.kubernetes.io/safe-to-evict")
}

func isRay(o Object) bool { return o.GVK.Group == "ray.io" }

func isAutoscaler(o Object) bool {
	return slices.ContainsFunc([]schema.GroupKind{
		{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"},
		{Group: "autoscaling.k8s.io", Kind: "VerticalPodAutoscaler"},
		{Group: "autoscaling.gke.io", Kind: "MultidimPodAutoscaler"},
	}, o.Is)
}

func mismatchedHPAs(p *Package) []Match {
	var found []Match
	for _, hpa := range p.ofKind("autoscaling", "HorizontalPodAutoscaler") {
		for _, target := range workload.MismatchedTargets(hpa.root.Node) {
			if HaltsAutoscaling(hpa.GVK, target) {
				found = append(found, Match{hpa.Object, target.Path,
					fmt.Sprintf("has a target of type %s without %s", target.Type, target.Needs)})
			}
		}
	}
	return found
}

// HaltsAutoscaling reports whether a mismatched target is one that GKE's autoscalers can trip over.
func HaltsAutoscaling(hpa schema.GroupVersionKind, target workload.Target) bool {
	return hpa.Version == "v2" && target.Source == "resource" && target.Type != "Value"
}
