package rules

import (
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corehelper "k8s.io/kubernetes/pkg/apis/core/v1/helper"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/provider"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "system-priority-quota", Severity: diag.Warning,
	Requires: &analysis.Requirement{Note: ", on GKE", Holds: func(t *target.Sync) bool { return gkeCluster(t).IsGKE() }},
	Doc: `On GKE, a Pod of a system priority class has no quota for that class in its namespace.

GKE allows system-node-critical and system-cluster-critical only where a
ResourceQuota has a PriorityClass scope that matches, and ships one in kube-system.
Elsewhere it refuses the Pods: "insufficient quota to match these scopes". Add
such a quota, whose hard may be empty, or use a PriorityClass of your own.`,
	Example: example.Example{Args: "--gke-features none", Diff: example.Deployment + `
       priorityClassName: system-cluster-critical
+---
+apiVersion: v1
+kind: ResourceQuota
+metadata:
+  name: critical-pods
+spec:
+  scopeSelector:
+    matchExpressions:
+    - {scopeName: PriorityClass, operator: In, values: [system-cluster-critical]}`},
	Check: checkSystemPriorityQuota,
})

var resourceQuota = schema.GroupKind{Kind: "ResourceQuota"}

func checkSystemPriorityQuota(p *analysis.Pass) {
	quotas := sync.OnceValue(func() map[string][]*manifest.Object { return quotasByNamespace(p) })
	for c, pod := range newPods(p) {
		class := pod.Child("spec", "priorityClassName")
		isSystem := provider.IsBuiltin(known.ID{GroupKind: known.PriorityClass, Name: class.Str()})
		if !isSystem || c.Namespace == "kube-system" || p.MayHaveMissed(resourceQuota.Kind) {
			continue
		}
		if !slices.ContainsFunc(slices.Concat(quotas()[c.Namespace], quotas()[""]), func(quota *manifest.Object) bool { return coversPriority(quota, class.Text) }) {
			p.ReportPlaced(c, diag.Finding{
				Path:    class.Path,
				Message: fmt.Sprintf("GKE refuses Pods of the class %s in a namespace that has no quota for it, and none is known in that of %s", class.Text, c.ID()),
				Help:    "add a ResourceQuota whose scopeSelector matches that PriorityClass, or use a class of your own",
			})
		}
	}
}

// quotasByNamespace has "" for those that name none.
func quotasByNamespace(p *analysis.Pass) map[string][]*manifest.Object {
	quotas := map[string][]*manifest.Object{}
	for _, applied := range p.Cluster.OfKind(resourceQuota) {
		quotas[applied.Namespace] = append(quotas[applied.Namespace], applied.Object.Object)
	}
	for _, live := range p.Live.OfKind(resourceQuota) {
		quotas[live.Namespace] = append(quotas[live.Namespace], live)
	}
	for _, object := range p.All {
		if object.Local && object.Is(resourceQuota) {
			quotas[object.Namespace] = append(quotas[object.Namespace], object.Object)
		}
	}
	return quotas
}

func coversPriority(quota *manifest.Object, class string) bool {
	var spec corev1.ResourceQuotaSpec
	// The amounts play no part.
	if quota.Tree().Get("spec").Filter(func(field *tree.Node) bool { return field.Key != "hard" }).Decode(&spec) != nil {
		return false
	}
	return slices.Contains(spec.Scopes, corev1.ResourceQuotaScopePriorityClass) ||
		spec.ScopeSelector != nil && slices.ContainsFunc(spec.ScopeSelector.MatchExpressions, func(scope corev1.ScopedResourceSelectorRequirement) bool {
			selector, err := corehelper.ScopedResourceSelectorRequirementsAsSelector(scope)
			return scope.ScopeName == corev1.ResourceQuotaScopePriorityClass && err == nil && selector.Matches(labels.Set{string(scope.ScopeName): class})
		})
}
