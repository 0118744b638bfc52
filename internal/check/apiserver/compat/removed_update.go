package compat

import (
	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/batch"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/storage"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/kube/release"
)

// RemovedUpdateErrors refuses the changes that only later releases allow.
func RemovedUpdateErrors(request api.Request, after, before runtime.Object) []cause.Error {
	r := &removedChecks{Request: request}
	switch after := after.(type) {
	case *apps.StatefulSet:
		immutableUntil(r, 33, "revisionHistoryLimit", after.Spec.RevisionHistoryLimit, before.(*apps.StatefulSet).Spec.RevisionHistoryLimit)
	case *batch.Job:
		immutableUntil(r, 27, "completions", after.Spec.Completions, before.(*batch.Job).Spec.Completions)
	case *storage.CSIDriver:
		old := before.(*storage.CSIDriver).Spec
		immutableUntil(r, 30, "fsGroupPolicy", after.Spec.FSGroupPolicy, old.FSGroupPolicy)
		immutableUntil(r, 30, "podInfoOnMount", after.Spec.PodInfoOnMount, old.PodInfoOnMount)
	case *core.PersistentVolumeClaim:
		// The class may always move from the annotation to the field.
		if old := before.(*core.PersistentVolumeClaim); !request.Gates.TurnsOn("RetroactiveDefaultStorageClass") &&
			old.Spec.StorageClassName == nil && old.Annotations[core.BetaStorageClassAnnotation] == "" {
			immutableUntil(r, 26, "storageClassName", after.Spec.StorageClassName, nil)
		}
	}
	for i := range r.errs {
		r.errs[i].Cause = cause.ChangeForbidden
	}
	return r.errs
}

func immutableUntil[T any](r *removedChecks, allowed release.Minor, key string, value, old *T) {
	r.until(allowed, !equality.Semantic.DeepEqual(value, old), field.NewPath("spec", key), value, apivalidation.FieldImmutableErrorMsg)
}
