package builtin

import (
	"math"

	"k8s.io/apimachinery/pkg/runtime"
	podutil "k8s.io/kubernetes/pkg/api/pod"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/batch"
	"k8s.io/kubernetes/pkg/apis/core"
)

// podSpecOf returns the spec of an internal object's pods, or nil.
func podSpecOf(internal runtime.Object) *core.PodSpec {
	switch o := internal.(type) {
	case *core.Pod:
		return &o.Spec
	case *core.PodTemplate:
		return &o.Template.Spec
	case *core.ReplicationController:
		if o.Spec.Template != nil {
			return &o.Spec.Template.Spec
		}
	case *apps.Deployment:
		return &o.Spec.Template.Spec
	case *apps.ReplicaSet:
		return &o.Spec.Template.Spec
	case *apps.StatefulSet:
		return &o.Spec.Template.Spec
	case *apps.DaemonSet:
		return &o.Spec.Template.Spec
	case *batch.Job:
		return &o.Spec.Template.Spec
	case *batch.CronJob:
		return &o.Spec.JobTemplate.Spec.Template.Spec
	}
	return nil
}

// mostEqualPorts is how many ports of one number and protocol the server gets to warn of. It warns of every pair.
const mostEqualPorts = 8

// thinEqualPorts gives each port past mostEqualPorts a number of its own.
func thinEqualPorts(spec *core.PodSpec) {
	counts, unused := map[core.ContainerPort]int{}, int32(math.MinInt32)
	podutil.VisitContainers(spec, podutil.AllContainers, func(container *core.Container, _ podutil.ContainerType) bool {
		for i, port := range container.Ports {
			key := core.ContainerPort{ContainerPort: port.ContainerPort, Protocol: port.Protocol}
			if counts[key]++; counts[key] > mostEqualPorts {
				container.Ports[i].ContainerPort, container.Ports[i].HostIP = unused, ""
				unused++
			}
		}
		return true
	})
}
