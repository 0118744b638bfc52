package apiserver

import (
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/apps"

	"github.com/knvet/knvet/internal/kube/release"
)

// laterCheck is a check of the newest release's that older ones lack, and no feature gate turns off.
type laterCheck struct {
	since release.Minor
	// kind is the object's. Each of fields is part of the error's path, and says part of its detail. Any may be empty.
	kind   string
	fields []string
	says   string
}

var laterChecks = [...]laterCheck{
	{since: 26, fields: []string{"matchExpressions[", ".values["}},
	{since: 27, fields: []string{"topologySpreadConstraints[", ".labelSelector"}},
	{since: 27, kind: "Service", fields: []string{"topology-mode"}},
	{since: 27, kind: "Job", fields: []string{"[batch.kubernetes.io/"}},
	{since: 29, kind: "CronJob", says: "cannot use TZ or CRON_TZ"},
	{since: 29, fields: []string{".dataSource", ".apiGroup"}},
	{since: 29, fields: []string{".sysctls["}, says: "may not be specified when"},
	{since: 30, fields: []string{".projected.path"}, says: "must"},
	{since: 31, kind: "ControllerRevision", says: "must be a valid JSON object"},
	{since: 33, fields: []string{"nodeSelectorTerms[", "matchExpressions[", ".values["}},
	{since: 33, kind: "StatefulSet", fields: []string{"spec.serviceName"}},
	{since: 34, kind: "HorizontalPodAutoscaler", fields: []string{".apiVersion"}},
	{since: 34, fields: []string{".volumeDevices"}, says: "hostUsers"},
	{since: firstWithNumberRanges, kind: "CustomResourceDefinition", fields: []string{".default"}, says: " value must be of type "},
	{since: 36, fields: []string{"initContainers[", ".resizePolicy["}, says: "RestartContainer"},
}

func (c laterCheck) raised(kind string, err *field.Error) bool {
	return (c.kind == "" || c.kind == kind) && strings.Contains(err.Detail, c.says) &&
		!slices.ContainsFunc(c.fields, func(part string) bool { return !strings.Contains(err.Field, part) })
}

// isImmutable recognises the refusal of a change, which holds on a release that does not check the field's value.
func isImmutable(err *field.Error) bool { return err.Detail == apivalidation.FieldImmutableErrorMsg }

// asOfRelease turns the newest release's errors for an object into those of the request's release.
func (d *decoder) asOfRelease(internal runtime.Object, errs field.ErrorList) field.ErrorList {
	errs = slices.DeleteFunc(append(errs, d.errs...), func(err *field.Error) bool {
		return !isImmutable(err) && slices.ContainsFunc(laterChecks[:], func(c laterCheck) bool { return d.Release < c.since && c.raised(d.GVK.Kind, err) })
	})
	if set, is := internal.(*apps.StatefulSet); is && len(errs) > 0 {
		errs = d.statefulSetErrors(set, errs)
	}
	return slices.Concat(errs, formerChecks(d.Request, internal), d.betaMetricErrors(), olderLanguageErrors(d.Request))
}
