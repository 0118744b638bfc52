// Package limitrange is the plugin LimitRanger, which gives Pods default resources and holds Pods and claims to bounds.
package limitrange

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/kubernetes/pkg/apis/core"
	corev1conversion "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/support/memo"
)

// Kind configures the plugin.
var Kind = schema.GroupKind{Kind: "LimitRange"}

// Plugin both mutates and validates.
type Plugin struct {
	cluster     *plugin.Cluster
	byNamespace memo.Map[string, []*corev1.LimitRange]
}

// New returns the plugin, or nil if the cluster has no LimitRange.
func New(c *plugin.Cluster) *Plugin {
	if len(c.OfKind(Kind)) == 0 {
		return nil
	}
	return &Plugin{cluster: c}
}

// rangesFor returns those that hold for a request. The plugin leaves a Pod that exists alone.
func (p *Plugin) rangesFor(r *plugin.Request) []*corev1.LimitRange {
	if !r.Is(plugin.Claim) && (!r.Is(plugin.Pod) || r.Old != nil) {
		return nil
	}
	return p.byNamespace.Get(r.Namespace, func() (ranges []*corev1.LimitRange) {
		for _, s := range p.cluster.BindingIn(Kind, r.Namespace) {
			if limitRange := new(corev1.LimitRange); p.cluster.Decode(s, limitRange) {
				corev1conversion.SetObjectDefaults_LimitRange(limitRange)
				ranges = append(ranges, limitRange)
			}
		}
		return ranges
	})
}

// Mutate gives a Pod's containers the default requests and limits.
func (p *Plugin) Mutate(r *plugin.Request) []plugin.Finding {
	if ranges := p.rangesFor(r); len(ranges) > 0 && r.Is(plugin.Pod) {
		for _, s := range p.cluster.BindingIn(Kind, r.Namespace) {
			r.Uncertain = cmp.Or(r.Uncertain, s.UnknownAt(diag.At("spec")))
		}
		r.SetDefaults(func(object runtime.Object) {
			pod := object.(*corev1.Pod)
			utilruntime.Must(corev1conversion.Convert_core_Pod_To_v1_Pod(withDefaults(ranges, pod), pod, nil))
		})
	}
	return nil
}

// Validate checks the resources of a Pod or claim.
func (p *Plugin) Validate(r *plugin.Request) (findings []plugin.Finding) {
	ranges := p.rangesFor(r)
	if len(ranges) == 0 {
		return nil
	}
	if slices.ContainsFunc(p.cluster.BindingIn(Kind, r.Namespace), func(s plugin.Source) bool { return s.UnknownAt(diag.At("spec")) != "" }) {
		return []plugin.Finding{plugin.Undecided(plugin.LimitRanger, "the LimitRanges of namespace "+r.Namespace, plugin.UnknownVariable)}
	}
	var breaches []breach
	switch object := r.Decode().(type) {
	case *corev1.Pod:
		r.Source.Emulate(func() { breaches = certainBreaches(ranges, workload.Pod{Field: r.Manifest()}, object) })
	case *corev1.PersistentVolumeClaim:
		breaches = claimBreaches(ranges, r.Manifest(), object)
	}
	for _, b := range breaches {
		findings = append(findings, plugin.Finding{
			Plugin: plugin.LimitRanger, Outcome: plugin.Denied, Missing: r.Lacks(b.path),
			Finding: diag.Finding{
				Path:    b.path,
				Help:    b.help,
				Message: fmt.Sprintf("%s LimitRange %s: %s", r.Subject("breaks"), b.limitRange, b.cause),
			},
		})
	}
	return findings
}

type breach struct {
	limitRange, cause, help string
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

func withDefaults(ranges []*corev1.LimitRange, written *corev1.Pod) *core.Pod {
	pod := &core.Pod{}
	utilruntime.Must(corev1conversion.Convert_v1_Pod_To_core_Pod(written.DeepCopy(), pod, nil))
	for _, limitRange := range ranges {
		utilruntime.Must(limitranger.PodMutateLimitFunc(limitRange, pod))
	}
	return pod
}

func podBreaches(ranges []*corev1.LimitRange, template workload.Pod, written *corev1.Pod) []breach {
	pod := withDefaults(ranges, written)
	var breaches []breach
	containers := slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
	for i, container := range containers {
		place := template.Container(container.Name)
		alone := &core.Pod{Spec: core.PodSpec{Containers: containers[i : i+1]}}
		found := checkBounds(ranges, corev1.LimitTypeContainer, place.Child("resources"),
			func(bound *corev1.LimitRange) error {
				return limitranger.PodValidateLimitFunc(bound, alone)
			})
		if len(found) == 0 {
			found = requestsOverDefaults(ranges, container, place.Child("resources"))
		}
		breaches = append(breaches, found...)
	}
	if len(breaches) > 0 {
		return breaches // The Pod's totals change once its containers are fixed.
	}
	breaches = checkBounds(ranges, corev1.LimitTypePod, template.Child("spec", "resources"),
		func(bound *corev1.LimitRange) error {
			return limitranger.PodValidateLimitFunc(bound, pod)
		})
	for i := range breaches {
		if !template.Get("spec", "resources").IsSet() {
			breaches[i].path = template.Path.Key("spec", "containers")
		}
		breaches[i].help += ", summed over the containers"
	}
	return breaches
}

// requestsOverDefaults finds a request above a limit that only a default sets, which makes the Pod invalid.
func requestsOverDefaults(ranges []*corev1.LimitRange, container core.Container, resources manifest.Field) []breach {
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
				help:       fmt.Sprintf("set a %s limit of %s or more, or lower the request", name, &request),
			})
		}
	}
	return breaches
}

func claimBreaches(ranges []*corev1.LimitRange, written manifest.Field, claim *corev1.PersistentVolumeClaim) []breach {
	if len(claim.Spec.Resources.Requests) == 0 {
		return nil
	}
	resources, internal := written.Child("spec", "resources"), &core.PersistentVolumeClaim{}
	utilruntime.Must(corev1conversion.Convert_v1_PersistentVolumeClaim_To_core_PersistentVolumeClaim(claim, internal, nil))
	return checkBounds(ranges, corev1.LimitTypePersistentVolumeClaim, resources, func(bound *corev1.LimitRange) error {
		return limitranger.PersistentVolumeClaimValidateLimitFunc(bound, internal)
	})
}
