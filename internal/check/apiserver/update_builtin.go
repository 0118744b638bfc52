package apiserver

import (
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// builtinTypes takes over 100 ms to load, which only an update pays.
var builtinTypes = sync.OnceValue(func() managedfields.TypeConverter { return applyconfigurations.NewTypeConverter(legacyscheme.Scheme) })

type builtinUpdate struct {
	request Request
	*builtin
}

func (u builtinUpdate) mergeRules() mergeRules {
	rules := mergeRules{gvk: u.external.WithKind(u.Kind.Kind), types: builtinTypes, patching: strategicpatch.PatchMetaFromStruct{T: u.shape.goType}}
	if u.scheme != legacyscheme.Scheme {
		// The lists in a CRD's or an APIService's spec are all replaced whole.
		rules.types = managedfields.NewDeducedTypeConverter
	}
	return rules
}

// read decodes and defaults an object of the kind's version.
func (u builtinUpdate) read(object *tree.Node) (runtime.Object, *decoder) {
	request := u.request
	request.Object = object
	d := newDecoder(request)
	internal, err := u.toInternal(u.decode(d))
	utilruntime.Must(err)
	return internal, d
}

func (u builtinUpdate) content(internal runtime.Object) map[string]any {
	external, err := u.toExternal(internal)
	utilruntime.Must(err)
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(external)
	utilruntime.Must(err)
	return content
}

func (u builtinUpdate) stored(live Live) map[string]any {
	written, served := builtinOf(u.request.Release, live.GVK)
	if !served {
		// The snapshot is of a newer cluster than the settings say.
		if written, served = builtinOf(release.Newest, live.GVK); !served {
			return nil
		}
	}
	old, d := builtinUpdate{u.request, written}.read(live.Object)
	if hasReason(d.faults, WrongType) {
		return nil
	}
	old.(metav1.Object).SetManagedFields(nil)
	assumeSettled(old, live.Object.Get("status"))
	if secret, is := old.(*core.Secret); is && !live.Applied && lacksValues(live.Object) {
		wanted, _ := u.read(u.request.Object)
		assumeSameValues(secret, wanted.(*core.Secret))
	}
	return u.content(old)
}

// assumeSettled fills in the status that a snapshot leaves out with the one that an object soon has.
func assumeSettled(object runtime.Object, status *tree.Node) {
	switch object := object.(type) {
	case *core.PersistentVolumeClaim:
		if status.Get("phase") == nil {
			object.Status.Phase = core.ClaimBound
		}
		if object.Status.Phase == core.ClaimBound && status.Get("capacity") == nil {
			object.Status.Capacity = object.Spec.Resources.Requests
		}
	case *apiextensions.CustomResourceDefinition:
		if status.Get("conditions") == nil {
			object.Status.Conditions = []apiextensions.CustomResourceDefinitionCondition{{Type: apiextensions.Established, Status: apiextensions.ConditionTrue}}
		}
	}
}

// lacksValues recognises a Secret as a ClusterSnapshot holds it: with its keys at most.
func lacksValues(secret *tree.Node) bool {
	values := slices.Concat(secret.Get("data").Fields(), secret.Get("stringData").Fields())
	return !slices.ContainsFunc(values, func(value tree.Node) bool { return value.Str() != "" })
}

func assumeSameValues(live, wanted *core.Secret) {
	if len(live.Data) == 0 {
		live.Data = wanted.Data
	}
	for key := range live.Data {
		live.Data[key] = wanted.Data[key]
	}
}

func (u builtinUpdate) validateUpdate(object, old *tree.Node) assessment {
	after, d := u.read(object)
	before, _ := u.read(old)
	keepSystemFields(after.(metav1.Object), before.(metav1.Object), u.Namespaced)
	var errs field.ErrorList
	switch after := after.(type) {
	case *core.Service:
		errs = prepareServiceUpdate(after, before.(*core.Service))
	case *core.Pod:
		keepDefaultTolerations(after, before.(*core.Pod))
	}
	ctx := u.context("update", before.(metav1.Object).GetNamespace())
	u.strategy.PrepareForUpdate(ctx, after, before)
	errs = d.asOfRelease(after, append(errs, rest.ValidateUpdate(ctx, after, before, linear(u.strategy))...))
	if errs = append(errs, formerlyImmutable(u.request, after, before)...); len(errs) == 0 {
		return assessment{}
	}
	a := assessment{details: map[string]string{}, content: u.content(after)}
	l := &locator{Request: d.Request, root: u.shape}
	for _, err := range errs {
		a.details[l.locate(err.Field, err.BadValue, err.Detail).path.String()] = err.Detail
	}
	a.faults = d.report(u.shape, errs, nil)
	return a
}

// keepSystemFields does what the server's storage and rest.BeforeUpdate do to metadata,
// and supplies what a snapshot may leave out.
func keepSystemFields(object, old metav1.Object, namespaced bool) {
	if !namespaced {
		old.SetNamespace("")
	} else if old.GetNamespace() == "" {
		old.SetNamespace(metav1.NamespaceDefault)
	}
	if old.GetUID() == "" {
		old.SetUID(object.GetUID())
	}
	if object.GetUID() == "" {
		object.SetUID(old.GetUID())
	}
	old.SetResourceVersion("1")
	object.SetResourceVersion("1")
	object.SetNamespace(old.GetNamespace())
	object.SetGeneration(old.GetGeneration())
	object.SetCreationTimestamp(old.GetCreationTimestamp())
	object.SetDeletionTimestamp(old.GetDeletionTimestamp())
	object.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
}

// keepDefaultTolerations stands in for the admission plugin that adds them again on each update.
func keepDefaultTolerations(pod, old *core.Pod) {
	for _, toleration := range old.Spec.Tolerations {
		isDefault := toleration.Key == "node.kubernetes.io/not-ready" || toleration.Key == "node.kubernetes.io/unreachable"
		if isDefault && !slices.ContainsFunc(pod.Spec.Tolerations, func(t core.Toleration) bool { return t.Key == toleration.Key }) {
			pod.Spec.Tolerations = append(pod.Spec.Tolerations, toleration)
		}
	}
}
