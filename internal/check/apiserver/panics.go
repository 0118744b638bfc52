package apiserver

import (
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/pkg/apis/batch"
)

// sparePanics removes the fields whose validation reads a missing, required one
// unchecked. A real server panics there; this way validation names what is missing.
func sparePanics(internal runtime.Object) {
	switch object := internal.(type) {
	case *batch.Job:
		spareJob(&object.Spec)
	case *batch.CronJob:
		spareJob(&object.Spec.JobTemplate.Spec)
	case *apiextensions.CustomResourceDefinition:
		spec := &object.Spec
		if isHollow(spec.Validation) {
			spec.SelectableFields = nil
		}
		for i := range spec.Versions {
			if version := &spec.Versions[i]; isHollow(version.Schema) || version.Schema == nil && isHollow(spec.Validation) {
				version.SelectableFields = nil
			}
		}
	}
}

func spareJob(job *batch.JobSpec) {
	if job.Completions == nil && job.CompletionMode != nil && *job.CompletionMode == batch.IndexedCompletion {
		job.SuccessPolicy = nil
	}
}

func isHollow(schema *apiextensions.CustomResourceValidation) bool {
	return schema != nil && schema.OpenAPIV3Schema == nil
}
