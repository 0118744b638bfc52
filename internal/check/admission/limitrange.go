package admission

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/apis/core"
	corev1conversion "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
)

// limitRanges checks the resources of a Pod, workload or claim by the LimitRanges of its namespace.
func (r *request) limitRanges() []Objection {
	ranges := r.ranges()
	if len(ranges) == 0 || !workload.IsBuiltin(r.GroupKind()) && !r.Is(claimKind) {
		return nil
	}
	// The plugin leaves a Pod that exists alone.
	if r.Is(podKind) && r.live != nil {
		return nil
	}
	var objections []Objection
	object := func(outcome Outcome, subject string, breaches []breach) {
		for _, b := range breaches {
			objections = append(objections, Objection{
				Plugin: LimitRanger, Outcome: outcome, Path: b.path, Help: b.cure,
				Message: fmt.Sprintf("%s LimitRange %s: %s", subject, b.limitRange, b.cause),
			})
		}
	}
	outcome, subject := r.refusal("breaks")
	if template, pod := r.pod(); pod != nil {
		apiserver.Emulate(r.cluster.Features, func() { object(outcome, subject, certainBreaches(ranges, template, pod)) })
	}
	if !r.Is(claimKind) {
		outcome, subject = Stalled, r.String()+" would get no volume, since its claim template breaks"
	}
	for _, claim := range workload.Claims(r.GroupKind(), r.root()) {
		object(outcome, subject, claimBreaches(ranges, claim))
	}
	return objections
}

type breach struct {
	limitRange, cause, cure string
	path                    diag.Path
}

// certainBreaches allows for the server taking defaults from several LimitRanges in no set order.
func certainBreaches(ranges []*corev1.LimitRange, template workload.Pod, pod *corev1.Pod) []breach {
	var breaches []breach
	for first := len(ranges) - 1; first >= 0; first-- {
		if breaches = podBreaches(slices.Concat(ranges[first:], ranges[:first]), template, pod); len(breaches) == 0 {
			return nil
		}
	}
	return breaches
}

func applyLimitDefaults(ranges []*corev1.LimitRange, pod *core.Pod) {
	for _, limitRange := range ranges {
		must(limitranger.PodMutateLimitFunc(limitRange, pod))
	}
}

func podBreaches(ranges []*corev1.LimitRange, template workload.Pod, written *corev1.Pod) []breach {
	pod := &core.Pod{}
	must(corev1conversion.Convert_v1_Pod_To_core_Pod(written.DeepCopy(), pod, nil))
	applyLimitDefaults(ranges, pod)
	var breaches []breach
	containers := slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
	for i, place := range template.Containers() {
		alone := &core.Pod{Spec: core.PodSpec{Containers: containers[i : i+1]}}
		found := checkBounds(ranges, corev1.LimitTypeContainer, place.Field("resources"), func(bound *corev1.LimitRange) error {
			return limitranger.PodValidateLimitFunc(bound, alone)
		})
		if len(found) == 0 {
			found = requestsOverDefaults(ranges, containers[i], place.Field("resources"))
		}
		breaches = append(breaches, found...)
	}
	if len(breaches) > 0 {
		return breaches // The Pod's totals change once its containers are mended.
	}
	breaches = checkBounds(ranges, corev1.LimitTypePod, template.Field("spec", "resources"), func(bound *corev1.LimitRange) error {
		return limitranger.PodValidateLimitFunc(bound, pod)
	})
	for i := range breaches {
		if !template.Get("spec", "resources").IsSet() {
			breaches[i].path = template.Path.Key("spec", "containers")
		}
		breaches[i].cure += ", summed over the containers"
	}
	return breaches
}

// requestsOverDefaults finds a request above a limit that only a default sets, which makes the Pod invalid.
func requestsOverDefaults(ranges []*corev1.LimitRange, container core.Container, resources workload.Part) []breach {
	var breaches []breach
	for _, name := range slices.Sorted(maps.Keys(container.Resources.Requests)) {
		request, limit := container.Resources.Requests[name], container.Resources.Limits[name]
		source := slices.IndexFunc(ranges, func(r *corev1.LimitRange) bool {
			return slices.ContainsFunc(r.Spec.Limits, func(item corev1.LimitRangeItem) bool {
				_, sets := item.Default[corev1.ResourceName(name)]
				return sets && item.Type == corev1.LimitTypeContainer
			})
		})
		if source >= 0 && !resources.Get("limits", string(name)).IsSet() && request.Cmp(limit) > 0 {
			breaches = append(breaches, breach{
				limitRange: ranges[source].Name,
				path:       resources.Path.Key("requests", string(name)),
				cause:      fmt.Sprintf("the %s request of %s is above the default limit of %s", name, &request, &limit),
				cure:       fmt.Sprintf("set a %s limit of %s or more, or lower the request", name, &request),
			})
		}
	}
	return breaches
}

func claimBreaches(ranges []*corev1.LimitRange, claim workload.Part) []breach {
	resources := claim.Field("spec", "resources")
	var written corev1.VolumeResourceRequirements
	if resources.Decode(&written) != nil || len(written.Requests) == 0 {
		return nil
	}
	internal := &core.PersistentVolumeClaim{}
	must(corev1conversion.Convert_v1_VolumeResourceRequirements_To_core_VolumeResourceRequirements(&written, &internal.Spec.Resources, nil))
	return checkBounds(ranges, corev1.LimitTypePersistentVolumeClaim, resources, func(bound *corev1.LimitRange) error {
		return limitranger.PersistentVolumeClaimValidateLimitFunc(bound, internal)
	})
}
