package gke

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

const (
	gpuResource = "nvidia.com/gpu"
	tpuResource = "google.com/tpu"
)

func asksFor(resources ...string) probe {
	return func(container manifest.Field) diag.Path {
		for _, list := range []string{"limits", "requests"} {
			for _, resource := range resources {
				if amount, known := quantityOf(container.Get("resources", list, resource)); known && !amount.IsZero() {
					return container.Path.Key("resources", list, resource)
				}
			}
		}
		return nil
	}
}

// selects finds where a Pod requires its node to have a label with the value.
func selects(pod workload.Pod, label, value string) diag.Path {
	if path := equals(pod.Field, value, "spec", "nodeSelector", label); path != nil {
		return path
	}
	terms := pod.Each("spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms")
	return first(terms, func(term manifest.Field) diag.Path {
		return first(term.Each("matchExpressions"), func(expression manifest.Field) diag.Path {
			if expression.Get("key").Str() != label || expression.Get("operator").Str() != "In" {
				return nil
			}
			return first(expression.Each("values"), func(item manifest.Field) diag.Path { return equals(item, value) })
		})
	})
}

func podAsksFor(pod workload.Pod, resource string) bool {
	return first(slices.Values(pod.Containers()), asksFor(resource)) != nil
}

func smallTPU7x(pod workload.Pod) diag.Path {
	if !podAsksFor(pod, tpuResource) || selects(pod, "cloud.google.com/gke-tpu-accelerator", "tpu7x") == nil {
		return nil
	}
	return selects(pod, "cloud.google.com/gke-tpu-topology", "2x2x1")
}

func a4xMax(pod workload.Pod) diag.Path {
	const machineType = "a4x-maxgpu-4g-metal"
	if !podAsksFor(pod, gpuResource) {
		return nil
	}
	for _, label := range []string{"node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type"} {
		if path := selects(pod, label, machineType); path != nil {
			return path
		}
	}
	// No other machine type has this GPU.
	return selects(pod, "cloud.google.com/gke-accelerator", "nvidia-gb300")
}

// tcpx goes by the image's last name, which a mirror keeps. TCPXO's images have the same names under their own directory.
func tcpx(container manifest.Field) diag.Path {
	image := container.Get("image").Str()
	isTCPX := strings.Contains(image, "tcpgpudmarxd") || strings.Contains(image, "nccl-plugin-gpudirecttcpx") || strings.Contains(image, "/gpudirect-tcpx/")
	return when(isTCPX && !strings.Contains(image, "tcpxo"), container, "image")
}
