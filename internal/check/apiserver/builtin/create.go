package builtin

import (
	"cmp"
	"context"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/compat"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/check/apiserver/explain"
	"github.com/knvet/knvet/internal/diag"
)

// Defaulted returns the object as admission would see it, in the version of its manifest.
// It returns false if the object does not decode, or the libraries no longer have that version.
func (k *Kind) Defaulted(request api.Request) (runtime.Object, bool) {
	if k.strategy == nil || k.external != request.GVK.GroupVersion() {
		return nil, false
	}
	d := decode.New(request)
	internal, err := k.toInternal(k.decodeExternal(d))
	if err != nil || slices.ContainsFunc(d.Faults, api.Fault.Undecodable) {
		return nil, false
	}
	k.prepare(request, internal)
	external, err := k.toExternal(internal)
	return external, err == nil
}

// Create returns what the server says when the object does not exist yet.
func (k *Kind) Create(request api.Request) api.Verdict {
	verdict := api.Verdict{Faults: k.create(request)}
	if k.table.Appliable && k.strategy == nil && k.table.Kind != podSecurityPolicy {
		verdict.Unchecked = "knvet lacks the validation of this alpha or beta API, and checks only its metadata, fields and types"
	}
	return verdict
}

const podSecurityPolicy = "PodSecurityPolicy"

func (k *Kind) create(request api.Request) (faults []api.Fault) {
	if !k.table.Appliable {
		return []api.Fault{{Reason: api.Invalid, Finding: diag.Finding{
			Path:    diag.At("kind"),
			Message: "a " + k.table.Kind + " cannot be applied: the server stores no such object",
			Help:    "remove it from the package",
		}}}
	}
	d := decode.New(request)
	external := k.decodeExternal(d)
	defer func() {
		// What decoding found stands. A panic over what it had to guess is none of the server's.
		if panicked := recover(); panicked != nil {
			if faults = d.Faults; d.Masked.IsEmpty() || !slices.ContainsFunc(faults, api.Fault.Undecodable) {
				faults = append(faults, api.PanicFault(request, panicked))
			}
		}
	}()
	d.Faults = append(d.Faults, api.ServerWrittenFaults(request)...)
	d.Faults = append(d.Faults, api.SizeFaults(request, external)...)
	if k.table.Kind == podSecurityPolicy {
		return explain.Report(d, k.shape, cause.Classify(compat.ValidatePodSecurityPolicy(request)), nil)
	}
	if external == nil {
		return explain.Report(d, k.shape, cause.Classify(compat.ValidateMetadata(request, anyPathSegment)), nil)
	}
	internal, err := k.toInternal(external)
	if err != nil {
		return explain.Report(d, k.shape, cause.Classify(field.ErrorList{{Type: field.ErrorTypeInvalid, Detail: err.Error()}}), nil)
	}
	ctx, storageErrs := k.prepare(request, internal)
	errs := cause.Classify(append(storageErrs, rest.ValidateCreate(ctx, internal, linear(request.Release, k.strategy))...))
	errs = compat.AsOfRelease(d, internal, errs)
	d.Faults = append(d.Faults, unreportedFaults(request, internal)...)
	return explain.Report(d, k.shape, errs, k.warningsOnCreate(ctx, internal, len(errs) > 0))
}

// prepare does what the server's storage and rest.BeforeCreate do ahead of
// validation. BeforeCreate itself is of no use here: it flattens the errors, in quadratic time.
func (k *Kind) prepare(request api.Request, internal runtime.Object) (context.Context, field.ErrorList) {
	meta := internal.(metav1.Object)
	rest.WipeObjectMetaSystemFields(meta)
	meta.SetUID("00000000-0000-0000-0000-000000000000")
	meta.SetResourceVersion("")
	meta.SetManagedFields(nil)
	if meta.GetName() == "" {
		meta.SetName(api.GeneratedName(meta.GetGenerateName()))
	}
	namespace := ""
	if k.table.Namespaced {
		namespace = cmp.Or(request.Namespace, meta.GetNamespace(), metav1.NamespaceDefault)
	}
	meta.SetNamespace(namespace)

	var errs field.ErrorList
	switch object := internal.(type) {
	case *core.Service:
		errs = prepareService(object)
	case *core.Pod:
		// The ServiceAccount admission plugin does this, and a projected token is invalid without it.
		object.Spec.ServiceAccountName = cmp.Or(object.Spec.ServiceAccountName, "default")
		object.Spec.DeprecatedServiceAccount = object.Spec.ServiceAccountName //nolint:staticcheck // Validation wants the alias to match.
	}
	avoidPanics(internal)
	ctx := k.context("create", namespace)
	k.strategy.PrepareForCreate(ctx, internal)
	return ctx, errs
}

// warningsOnCreate also asks about an invalid object, which a server never
// does and a strategy therefore need not survive. It uses up the object.
func (k *Kind) warningsOnCreate(ctx context.Context, internal runtime.Object, invalid bool) []string {
	if invalid {
		defer func() { _ = recover() }()
	}
	if pod := podSpecOf(internal); pod != nil {
		thinEqualPorts(pod)
	}
	return k.strategy.WarningsOnCreate(ctx, internal)
}

func anyPathSegment(name string, isPrefix bool) []string {
	if isPrefix {
		return content.IsPathSegmentPrefix(name)
	}
	return content.IsPathSegmentName(name)
}
