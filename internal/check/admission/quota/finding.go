package quota

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"
	quotav1 "k8s.io/apiserver/pkg/quota/v1"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
)

// unstatedResources finds a Pod whose containers leave out the CPU or memory that a quota limits.
func unstatedResources(a *account, c *consumer) (f plugin.Finding, found bool) {
	if !c.Is(plugin.Pod) || c.each(a) == nil {
		return f, false
	}
	pod := c.Object().(*corev1.Pod)
	c.Source.Emulate(func() {
		err := c.evaluator.Constraints(a.names, pod)
		if err == nil {
			return
		}
		containers := slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers)
		first := slices.IndexFunc(containers, func(container corev1.Container) bool {
			return c.evaluator.Constraints(a.names, &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{container}}}) != nil
		})
		found, f = true, plugin.Finding{
			Plugin: plugin.ResourceQuota, Outcome: plugin.Denied, Missing: true,
			Finding: diag.Finding{
				Path:    workload.Pod{Field: c.Manifest()}.Container(containers[first].Name).Path.Key("resources"),
				Message: fmt.Sprintf("%s %s: it %v", c.Subject("breaks"), a.source, err),
				Help: "set those under resources in each container that is named, " +
					"or give the namespace a LimitRange with defaults",
			},
		}
	})
	return f, found
}

func exceededFinding(a *account, c *consumer, growth corev1.ResourceList, names []corev1.ResourceName) plugin.Finding {
	amounts := make([]string, len(names))
	for i, name := range names {
		amounts[i] = fmt.Sprintf("%s more of %s, with %s of %s in use", text(growth[name]), name, text(a.used[name]), text(a.quota.Spec.Hard[name]))
	}
	f := plugin.Finding{Plugin: plugin.ResourceQuota, Outcome: plugin.Denied, Finding: diag.Finding{
		Path:    fieldOf(c, names[0]),
		Message: fmt.Sprintf("%s %s: it needs %s", c.Subject("exceeds"), a.source, strings.Join(amounts, ", and ")),
		Help:    fmt.Sprintf("ask for less, or raise %s in %s", names[0], a.source),
	}}
	if fit := fitting(a, c, growth); fit > 0 {
		f.Message = fmt.Sprintf("%s would get only %d of its %d Pods within %s: it needs %s", c.Source, fit, c.count,
			a.source, strings.Join(amounts, ", and "))
		f.Help = "run fewer Pods, " + f.Help
	}
	return f
}

// fitting returns how many of the objects of a template the quota has room for.
func fitting(a *account, c *consumer, growth corev1.ResourceList) int {
	each := c.each(a)
	return sort.Search(int(c.count), func(fewer int) bool {
		return len(a.exceeded(quotav1.Subtract(growth, times(each, c.count-int64(fewer)-1)))) > 0
	})
}

// fieldOf returns the field that asks for a resource.
func fieldOf(c *consumer, name corev1.ResourceName) diag.Path {
	written := c.Manifest()
	switch {
	case c.Is(plugin.Pod):
		return podField(c, string(name))
	case c.Is(plugin.Claim) && strings.HasSuffix(string(name), string(corev1.ResourceRequestsStorage)):
		return written.Path.Key("spec", "resources", "requests", "storage")
	case c.Is(known.Service) && (name == corev1.ResourceServicesLoadBalancers || name == corev1.ResourceServicesNodePorts):
		return diag.At("spec", "type")
	case c.Parent != nil:
		return written.Path
	}
	return diag.AtName
}

func podField(c *consumer, name string) diag.Path {
	pod, sides := workload.Pod{Field: c.Manifest()}, []string{"requests", "limits"}
	name = strings.TrimPrefix(name, corev1.DefaultResourceRequestsPrefix)
	if limited, isLimit := strings.CutPrefix(name, "limits."); isLimit {
		name, sides = limited, sides[1:]
	}
	for _, holder := range append([]manifest.Field{pod.Child("spec")}, pod.Containers()...) {
		for _, side := range sides {
			if field := holder.Child("resources", side, name); field.IsSet() {
				return field.Path
			}
		}
	}
	switch {
	case c.Parent == nil:
		return diag.AtName
	case c.Parent.Manifest().Get("spec", "replicas").IsSet():
		return diag.At("spec", "replicas")
	}
	return pod.Path
}
