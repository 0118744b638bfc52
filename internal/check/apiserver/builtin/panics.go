package builtin

import (
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/pkg/apis/batch"
)

// avoidPanics removes the fields whose validation reads a missing, required one
// unchecked. A real server panics there; this way validation names what is missing.
func avoidPanics(internal runtime.Object) {
	switch object := internal.(type) {
	case *batch.Job:
		avoidJobPanic(&object.Spec)
	case *batch.CronJob:
		avoidJobPanic(&object.Spec.JobTemplate.Spec)
	case *apiextensions.CustomResourceDefinition:
		spec := &object.Spec
		if lacksSchema(spec.Validation) {
			spec.SelectableFields = nil
		}
		for i := range spec.Versions {
			if version := &spec.Versions[i]; lacksSchema(version.Schema) || version.Schema == nil && lacksSchema(spec.Validation) {
				version.SelectableFields = nil
			}
		}
	}
}

func avoidJobPanic(job *batch.JobSpec) {
	if job.Completions == nil && job.CompletionMode != nil && *job.CompletionMode == batch.IndexedCompletion {
		job.SuccessPolicy = nil
	}
}

func lacksSchema(schema *apiextensions.CustomResourceValidation) bool {
	return schema != nil && schema.OpenAPIV3Schema == nil
}
