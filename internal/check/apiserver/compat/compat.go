// Package compat makes the newest release's code answer as an older release does:
// it sets the feature gates, drops the checks that came later, and brings back those that were removed.
package compat

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/apps"

	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/kube/release"
)

// FirstWithNumberRanges is the first release that holds a number in a custom resource to a format such as int32.
const FirstWithNumberRanges release.Minor = 36

// laterCheck is a check of the newest release's that older ones lack, and no feature gate turns off.
type laterCheck struct {
	since release.Minor
	// kind is the object's. Each of fields is part of the error's path, and causes holds its cause. Any may be empty.
	kind      string
	fields    []string
	errorType field.ErrorType
	causes    []cause.Cause
}

var laterChecks = [...]laterCheck{
	{since: 26, fields: []string{"matchExpressions[", ".values["}},
	{since: 27, fields: []string{"topologySpreadConstraints[", ".labelSelector"}},
	{since: 27, kind: "Service", fields: []string{"topology-mode"}},
	{since: 27, kind: "Job", fields: []string{"[batch.kubernetes.io/"}},
	{since: 29, kind: "CronJob", causes: []cause.Cause{cause.ZoneInSchedule}},
	{since: 29, fields: []string{".dataSource", ".apiGroup"}},
	{since: 29, fields: []string{".sysctls["}, causes: []cause.Cause{cause.HostSysctl}},
	{since: 30, fields: []string{".projected.path"}, errorType: field.ErrorTypeInvalid},
	{since: 31, kind: "ControllerRevision", causes: []cause.Cause{cause.NotJSONObject}},
	{since: 33, fields: []string{"nodeSelectorTerms[", "matchExpressions[", ".values["}},
	{since: 33, kind: "StatefulSet", fields: []string{"spec.serviceName"}},
	{since: 34, kind: "HorizontalPodAutoscaler", fields: []string{".apiVersion"}},
	{since: 34, fields: []string{".volumeDevices"}, causes: []cause.Cause{cause.UserNamespace}},
	{since: FirstWithNumberRanges, kind: "CustomResourceDefinition", fields: []string{".default"}, causes: []cause.Cause{cause.DefaultOutOfFormat, cause.BoundOutOfFormat}},
	{since: 36, fields: []string{"initContainers[", ".resizePolicy["}, causes: []cause.Cause{cause.RestartOnResize}},
}

func (c laterCheck) raised(kind string, err cause.Error) bool {
	return (c.kind == "" || c.kind == kind) && (c.errorType == "" || c.errorType == err.Type) && (c.causes == nil || slices.Contains(c.causes, err.Cause)) &&
		!slices.ContainsFunc(c.fields, func(part string) bool { return !strings.Contains(err.Field, part) })
}

// AsOfRelease turns the newest release's errors for an object into those of the request's release.
func AsOfRelease(d *decode.Decoder, internal runtime.Object, errs []cause.Error) []cause.Error {
	errs = slices.DeleteFunc(append(errs, d.Errors...), func(err cause.Error) bool {
		// A change is refused also on a release that does not check the field's value.
		return err.Cause != cause.Immutable && slices.ContainsFunc(laterChecks[:], func(c laterCheck) bool { return d.Release < c.since && c.raised(d.GVK.Kind, err) })
	})
	if set, is := internal.(*apps.StatefulSet); is {
		errs = statefulSetErrors(d.Release, set, errs)
	}
	return slices.Concat(errs, removedCheckErrors(d.Request, internal), cause.Classify(append(betaMetricErrors(d), olderLanguageErrors(d.Request)...)))
}
