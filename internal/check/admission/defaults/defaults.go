// Package defaults is the built-in plugins that only fill in a field: Priority,
// DefaultTolerationSeconds, DefaultStorageClass and DefaultIngressClass.
package defaults

import (
	"cmp"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/plugin"
)

// The kinds of which one object may be the default.
var (
	PriorityClass = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	StorageClass  = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	IngressClass  = schema.GroupKind{Group: networkingv1.GroupName, Kind: "IngressClass"}
)

const (
	defaultStorageClass = "storageclass.kubernetes.io/is-default-class"
	legacyIngressClass  = "kubernetes.io/ingress.class"
	tolerationSeconds   = 300
)

// defaults gives the name of each default class, or "" if none is available.
type defaults struct{ priorityClass, storageClass, ingressClass func() string }

// New returns the plugins as one.
func New(c *plugin.Cluster) plugin.Mutator {
	find := func(kind schema.GroupKind, keys ...string) func() string {
		return sync.OnceValue(func() string {
			for _, class := range c.OfKind(kind) {
				if mark := class.Tree().Get(keys...); mark.Bool() || mark.Str() == "true" {
					return class.Name
				}
			}
			return ""
		})
	}
	return defaults{
		priorityClass: find(PriorityClass, "globalDefault"),
		storageClass:  find(StorageClass, "metadata", "annotations", defaultStorageClass),
		ingressClass:  find(IngressClass, "metadata", "annotations", networkingv1.AnnotationIsDefaultIngressClass),
	}
}

func (d defaults) Mutate(r *plugin.Request) []plugin.Finding {
	if r.Old == nil {
		r.SetDefaults(d.set)
	}
	return nil
}

func (d defaults) set(object runtime.Object) {
	switch object := object.(type) {
	case *corev1.Pod:
		object.Spec.PriorityClassName = cmp.Or(object.Spec.PriorityClassName, d.priorityClass())
		tolerate(&object.Spec, corev1.TaintNodeNotReady)
		tolerate(&object.Spec, corev1.TaintNodeUnreachable)
	case *corev1.PersistentVolumeClaim:
		if _, chosen := object.Annotations[corev1.BetaStorageClassAnnotation]; !chosen && object.Spec.StorageClassName == nil && d.storageClass() != "" {
			object.Spec.StorageClassName = new(d.storageClass())
		}
	case *networkingv1.Ingress:
		if _, chosen := object.Annotations[legacyIngressClass]; !chosen && object.Spec.IngressClassName == nil && d.ingressClass() != "" {
			object.Spec.IngressClassName = new(d.ingressClass())
		}
	}
}

func tolerate(pod *corev1.PodSpec, taint string) {
	if !slices.ContainsFunc(pod.Tolerations, func(t corev1.Toleration) bool {
		return (t.Key == taint || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
	}) {
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration{
			Key: taint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(tolerationSeconds)),
		})
	}
}
