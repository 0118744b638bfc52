package apiserver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// Create tells what the server says when the object is applied and does not exist yet.
// A built-in kind that the release does not serve is unchecked.
func Create(request Request) Verdict {
	return guarded(request, func() Verdict {
		if request.Definition != nil {
			verdict := createCustom(request)
			verdict.Faults = append(verdict.Faults, sizeFaults(request, nil)...)
			return verdict
		}
		kind, served := builtinOf(request.Release, request.GVK)
		if !served {
			return Verdict{Unchecked: true}
		}
		return Verdict{Faults: kind.create(request)}
	})
}

// Defaulted returns a built-in object as admission would see it, in the version of its manifest.
// It returns false if the object does not decode, or the libraries no longer have that version.
func Defaulted(request Request) (object runtime.Object, ok bool) {
	guarded(request, func() Verdict {
		kind, served := builtinOf(request.Release, request.GVK)
		if !served || kind.strategy == nil || kind.external != request.GVK.GroupVersion() {
			return Verdict{}
		}
		d := newDecoder(request)
		internal, err := kind.toInternal(kind.decode(d))
		if err != nil || slices.ContainsFunc(d.faults, isUndecodable) {
			return Verdict{}
		}
		kind.prepare(request, internal)
		if external, err := kind.toExternal(internal); err == nil {
			object, ok = external, true
		}
		return Verdict{}
	})
	return object, ok
}

func isUndecodable(f Fault) bool { return f.Reason == UnknownField || f.Reason == WrongType }

func (b *builtin) create(request Request) (faults []Fault) {
	if !b.Appliable {
		return []Fault{{
			Reason: Invalid, Path: diag.At("kind"),
			Message: "a " + b.Kind.Kind + " cannot be applied: the server stores no such object",
			Help:    "remove it from the package",
		}}
	}
	d := newDecoder(request)
	external := b.decode(d)
	defer func() {
		// What decoding found stands. A panic over what it had to guess is none of the server's.
		if cause := recover(); cause != nil {
			if faults = d.faults; d.doubts.places == nil || !slices.ContainsFunc(faults, isUndecodable) {
				faults = append(faults, internalFault(request, cause))
			}
		}
	}()
	d.faults = append(d.faults, serverWrittenFaults(request)...)
	d.faults = append(d.faults, sizeFaults(request, external)...)
	if external == nil {
		// The only such kind, as a test makes sure.
		return d.report(b.shape, validatePodSecurityPolicy(request), nil)
	}
	internal, err := b.toInternal(external)
	if err != nil {
		return d.report(b.shape, field.ErrorList{{Type: field.ErrorTypeInvalid, Detail: err.Error()}}, nil)
	}
	ctx, errs := b.prepare(request, internal)
	errs = append(errs, rest.ValidateCreate(ctx, internal, linear(b.strategy))...)
	errs = d.asOfRelease(internal, errs)
	d.faults = append(d.faults, silentFaults(request, internal)...)
	return d.report(b.shape, errs, b.warningsOnCreate(ctx, internal, len(errs) > 0))
}

// prepare does what the server's storage and rest.BeforeCreate do ahead of
// validation. BeforeCreate itself is of no use here: it flattens the errors, in quadratic time.
func (b *builtin) prepare(request Request, internal runtime.Object) (context.Context, field.ErrorList) {
	meta := internal.(metav1.Object)
	rest.WipeObjectMetaSystemFields(meta)
	meta.SetUID("00000000-0000-0000-0000-000000000000")
	meta.SetResourceVersion("")
	meta.SetManagedFields(nil)
	if prefix := meta.GetGenerateName(); meta.GetName() == "" {
		// A fixed suffix keeps runs alike. A missing name is not to upset other checks.
		meta.SetName(cmp.Or(prefix[:min(len(prefix), names.MaxGeneratedNameLength)], "unnamed") + "xxxxx")
	}
	namespace := ""
	if b.Namespaced {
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
	sparePanics(internal)
	ctx := b.context("create", namespace)
	b.strategy.PrepareForCreate(ctx, internal)
	return ctx, errs
}

// warningsOnCreate also asks about an invalid object, which a server never
// does and a strategy therefore need not survive.
func (b *builtin) warningsOnCreate(ctx context.Context, internal runtime.Object, invalid bool) []string {
	if invalid {
		defer func() { _ = recover() }()
	}
	return b.strategy.WarningsOnCreate(ctx, internal)
}

// serverWrittenFaults covers the metadata that a server wipes when it creates
// an object, unless the object comes by server-side apply.
func serverWrittenFaults(request Request) []Fault {
	if !request.ServerSide {
		return nil
	}
	var faults []Fault
	refuse := func(key, message string) {
		faults = append(faults, Fault{
			Reason: Invalid, Path: diag.At("metadata", key), Message: message,
			Help: "delete this field, which the server writes itself",
		})
	}
	if request.Object.Get("metadata", "managedFields").Kind() == tree.List {
		refuse("managedFields", "server-side apply refuses an object that has managedFields")
	}
	if request.Object.Get("metadata", "uid").Str() != "" {
		refuse("uid", "server-side apply cannot create an object that has a uid")
	}
	if version := request.Object.Get("metadata", "resourceVersion").Str(); strings.Trim(version, "0123456789") != "" {
		refuse("resourceVersion", "resourceVersion is not a number")
	}
	return faults
}
