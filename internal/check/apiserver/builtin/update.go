package builtin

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

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/compat"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/check/apiserver/explain"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

// builtinTypes takes over 100 ms to load, which only an update pays.
var builtinTypes = sync.OnceValue(func() managedfields.TypeConverter { return applyconfigurations.NewTypeConverter(legacyscheme.Scheme) })

// MergeRules says how the kind's lists and maps are merged.
func (k *Kind) MergeRules() api.MergeRules {
	rules := api.MergeRules{GVK: k.external.WithKind(k.table.Kind), Types: builtinTypes, Patching: strategicpatch.PatchMetaFromStruct{T: k.shape.GoType}}
	if k.scheme != legacyscheme.Scheme {
		// The lists in a CRD's or an APIService's spec are all replaced whole.
		rules.Types = managedfields.NewDeducedTypeConverter
	}
	return rules
}

// WhereWritten leads from a field that the server fills in to the one that it fills it from.
func (k *Kind) WhereWritten(request api.Request, path diag.Path) diag.Path {
	return explain.WhereWritten(request, k.shape, explain.Location{Path: path, Node: request.Object.At(path)})
}

// read decodes and defaults an object of the kind's version.
func (k *Kind) read(request api.Request, object *tree.Node) (runtime.Object, *decode.Decoder) {
	request.Object = object
	d := decode.New(request)
	internal, err := k.toInternal(k.decodeExternal(d))
	utilruntime.Must(err)
	return internal, d
}

func (k *Kind) content(internal runtime.Object) map[string]any {
	external, err := k.toExternal(internal)
	utilruntime.Must(err)
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(external)
	utilruntime.Must(err)
	return content
}

// Stored returns a live object as the server holds it, with its defaults, or nil if that cannot be told.
func (k *Kind) Stored(request api.Request, live api.Live) map[string]any {
	if k.strategy == nil || !k.table.Appliable {
		return nil
	}
	written, served := Lookup(request.Release, live.GVK)
	if !served {
		// The snapshot is of a newer cluster than the settings say.
		if written, served = Lookup(release.Newest, live.GVK); !served {
			return nil
		}
	}
	if written.strategy == nil {
		return nil
	}
	old, d := written.read(request, live.Object)
	if api.HasReason(d.Faults, api.WrongType) {
		return nil
	}
	old.(metav1.Object).SetManagedFields(nil)
	assumeSettled(old, live.Object.Get("status"))
	if secret, is := old.(*core.Secret); is && !live.Applied && api.LacksValues(live.Object) {
		wanted, _ := k.read(request, request.Object)
		assumeSameValues(secret, wanted.(*core.Secret))
	}
	return k.content(old)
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

func assumeSameValues(live, wanted *core.Secret) {
	if len(live.Data) == 0 {
		live.Data = wanted.Data
	}
	for key := range live.Data {
		// An empty value keeps a key that the manifest lacks, where nil would delete it.
		live.Data[key] = append([]byte{}, wanted.Data[key]...)
	}
}

// ValidateUpdate returns what the server says when one object replaces another.
func (k *Kind) ValidateUpdate(request api.Request, object, old *tree.Node) api.Assessment {
	after, d := k.read(request, object)
	before, _ := k.read(request, old)
	api.KeepSystemFields(after.(metav1.Object), before.(metav1.Object), k.table.Namespaced)
	var storageErrs field.ErrorList
	switch after := after.(type) {
	case *core.Service:
		storageErrs = prepareServiceUpdate(after, before.(*core.Service))
	case *core.Pod:
		keepDefaultTolerations(after, before.(*core.Pod))
	}
	ctx := k.context("update", before.(metav1.Object).GetNamespace())
	k.strategy.PrepareForUpdate(ctx, after, before)
	errs := cause.Classify(append(storageErrs, rest.ValidateUpdate(ctx, after, before, linear(request.Release, k.strategy))...))
	errs = append(compat.AsOfRelease(d, after, errs), compat.RemovedUpdateErrors(request, after, before)...)
	return api.Assessment{Errors: explain.ByField(d.Request, k.shape, errs), Content: k.content(after), Faults: explain.Report(d, k.shape, errs, nil)}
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

// Fresh returns the content that a create of the manifest would store. It returns nil for a kind
// whose lists are all replaced whole and whose fields the server takes as they come.
func (k *Kind) Fresh(request api.Request) map[string]any {
	if k.scheme != legacyscheme.Scheme {
		return nil
	}
	object, ok := k.Defaulted(request)
	if !ok {
		return nil
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	utilruntime.Must(err)
	return content
}
