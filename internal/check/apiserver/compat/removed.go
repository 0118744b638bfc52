package compat

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/batch"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/flowcontrol"
	"k8s.io/kubernetes/pkg/apis/networking"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/kube/release"
)

// lastWithRemovedChecks is the newest release that has any of the checks in this file.
const lastWithRemovedChecks release.Minor = 33

// removedChecks collects what an older release refuses and the newest one's code no longer does.
type removedChecks struct {
	api.Request
	errs []cause.Error
}

// until refuses a value on the releases before the one that first allows it.
func (r *removedChecks) until(allowed release.Minor, refused bool, path *field.Path, value any, detail string) {
	if refused && r.Release < allowed {
		r.errs = append(r.errs, cause.Error{Error: field.Invalid(path, value, fmt.Sprintf("%s before Kubernetes %s", detail, allowed)), Cause: cause.NeedsLaterRelease})
	}
}

// untilOn is until for a value that a feature gate allows sooner.
func (r *removedChecks) untilOn(gate string, allowed release.Minor, refused bool, path *field.Path, value any, detail string) {
	r.until(allowed, refused && !r.Gates.TurnsOn(gate), path, value, detail)
}

func removedCheckErrors(request api.Request, internal runtime.Object) []cause.Error {
	if request.Release > lastWithRemovedChecks {
		return nil
	}
	r, spec := &removedChecks{Request: request}, field.NewPath("spec")
	template := spec.Child("template", "spec")
	switch o := internal.(type) {
	case *core.Pod:
		r.pod(&o.Spec, spec, false)
	case *core.PodTemplate:
		r.pod(&o.Template.Spec, field.NewPath("template", "spec"), false)
	case *core.ReplicationController:
		if o.Spec.Template != nil {
			r.pod(&o.Spec.Template.Spec, template, o.Spec.Replicas != nil && *o.Spec.Replicas > 1)
		}
	case *apps.Deployment:
		r.pod(&o.Spec.Template.Spec, template, o.Spec.Replicas > 1)
	case *apps.ReplicaSet:
		r.pod(&o.Spec.Template.Spec, template, o.Spec.Replicas > 1)
	case *apps.DaemonSet:
		r.pod(&o.Spec.Template.Spec, template, true)
	case *batch.Job:
		r.pod(&o.Spec.Template.Spec, template, false)
	case *batch.CronJob:
		r.cronJob(&o.Spec, spec)
		r.pod(&o.Spec.JobTemplate.Spec.Template.Spec, spec.Child("jobTemplate", "spec", "template", "spec"), false)
	case *core.PersistentVolume:
		r.accessModes(o.Spec.AccessModes, spec)
		r.csiSecrets(spec.Child("csi"))
	case *core.PersistentVolumeClaim:
		r.accessModes(o.Spec.AccessModes, spec)
	case *core.Service:
		r.service(&o.Spec, spec)
	case *core.ResourceQuota:
		r.quota(&o.Spec, spec)
	case *flowcontrol.PriorityLevelConfiguration:
		limited := o.Spec.Limited
		r.untilOn("ZeroLimitedNominalConcurrencyShares", 30, r.GVK.Version == "v1" && limited != nil && limited.NominalConcurrencyShares == 0,
			spec.Child("limited", "nominalConcurrencyShares"), 0, "must be greater than 0")
	case *networking.Ingress:
		const annotation = "kubernetes.io/ingress.class"
		class, annotated := o.Annotations[annotation]
		r.until(27, annotated && o.Spec.IngressClassName != nil && *o.Spec.IngressClassName == class,
			field.NewPath("metadata", "annotations").Key(annotation), class, "cannot be set together with ingressClassName")
	}
	return r.errs
}

func (r *removedChecks) cronJob(spec *batch.CronJobSpec, path *field.Path) {
	// Later releases refuse every zone in a schedule.
	if r.Release < 29 && spec.TimeZone != nil && strings.Contains(spec.Schedule, "TZ") {
		r.errs = append(r.errs, cause.Error{Error: field.Invalid(path.Child("schedule"), spec.Schedule, "cannot use TZ or CRON_TZ together with timeZone"), Cause: cause.ZoneInSchedule})
	}
	rules := path.Child("jobTemplate", "spec", "podFailurePolicy", "rules")
	for i, rule := range r.Object.Get("spec", "jobTemplate", "spec", "podFailurePolicy", "rules").Items() {
		for j, condition := range rule.Get("onPodConditions").Items() {
			r.until(34, condition.Get("status").Str() == "", rules.Index(i).Child("onPodConditions").Index(j).Child("status"), nil, "must be given in a CronJob")
		}
	}
}

func (r *removedChecks) service(spec *core.ServiceSpec, path *field.Path) {
	for i, port := range spec.Ports {
		if spec.Type == core.ServiceTypeLoadBalancer && port.Port == 10250 {
			r.until(33, true, path.Child("ports").Index(i).Child("port"), port.Port, "is the kubelet's, which a LoadBalancer cannot expose")
		}
	}
	policy := r.Object.Get("spec", "externalTrafficPolicy").Str()
	r.until(29, policy != "" && spec.Type == core.ServiceTypeClusterIP && len(r.Object.Get("spec", "externalIPs").Items()) > 0,
		path.Child("externalTrafficPolicy"), policy, "needs type NodePort or LoadBalancer")
}

func (r *removedChecks) quota(spec *core.ResourceQuotaSpec, path *field.Path) {
	const scope = core.ResourceQuotaScopeVolumeAttributesClass
	r.until(33, slices.Contains(spec.Scopes, scope), path.Child("scopes"), scope, "is not supported")
	if spec.ScopeSelector == nil {
		return
	}
	for i, requirement := range spec.ScopeSelector.MatchExpressions {
		r.until(33, requirement.ScopeName == scope, path.Child("scopeSelector", "matchExpressions").Index(i).Child("scopeName"), scope, "is not supported")
	}
}

func (r *removedChecks) csiSecrets(path *field.Path) {
	for _, key := range []string{"controllerPublishSecretRef", "controllerExpandSecretRef", "nodePublishSecretRef"} {
		name := r.Object.Get("spec", "csi", key, "name").Str()
		r.until(25, strings.Contains(name, "."), path.Child(key, "name"), name, "must not contain dots")
		r.until(25, len(name) > validation.DNS1123LabelMaxLength, path.Child(key, "name"), name, "must be no more than 63 characters")
	}
}

func (r *removedChecks) accessModes(modes []core.PersistentVolumeAccessMode, spec *field.Path) {
	r.untilOn("ReadWriteOncePod", 27, slices.Contains(modes, core.ReadWriteOncePod), spec.Child("accessModes"), core.ReadWriteOncePod, "is not supported")
}

func (r *removedChecks) pod(spec *core.PodSpec, path *field.Path, replicated bool) {
	for i := range spec.Volumes {
		r.volume(&spec.Volumes[i], path.Child("volumes").Index(i), replicated)
	}
	for i := range spec.InitContainers {
		r.container(&spec.InitContainers[i], path.Child("initContainers").Index(i))
	}
	for i := range spec.Containers {
		r.container(&spec.Containers[i], path.Child("containers").Index(i))
	}
	if spec.SecurityContext != nil {
		for i, sysctl := range spec.SecurityContext.Sysctls {
			r.until(25, strings.Contains(sysctl.Name, "/"), path.Child("securityContext", "sysctls").Index(i).Child("name"), sysctl.Name, "must be written with dots")
		}
	}
	if spec.DNSConfig == nil {
		return
	}
	searches, path := spec.DNSConfig.Searches, path.Child("dnsConfig", "searches")
	r.untilOn("ExpandedDNSConfig", 26, len(searches) > 6 || len(strings.Join(searches, " ")) > 256, path, nil, "may hold at most 6 names and 256 characters")
	for i, search := range searches {
		r.untilOn("RelaxedDNSSearchValidation", 33, search == "." || strings.Contains(search, "_"), path.Index(i), search, "must be a DNS name without '_'")
	}
}

func (r *removedChecks) volume(volume *core.Volume, path *field.Path, replicated bool) {
	if disk := volume.GCEPersistentDisk; disk != nil {
		r.untilOn("SkipReadOnlyValidationGCE", 29, replicated && !disk.ReadOnly, path.Child("gcePersistentDisk", "readOnly"), nil, "must be true for a disk that several pods share")
	}
	if ephemeral := volume.Ephemeral; ephemeral != nil && ephemeral.VolumeClaimTemplate != nil {
		r.accessModes(ephemeral.VolumeClaimTemplate.Spec.AccessModes, path.Child("ephemeral", "volumeClaimTemplate", "spec"))
	}
}

func (r *removedChecks) container(container *core.Container, path *field.Path) {
	for i, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.FieldRef != nil && from.FieldRef.FieldPath == "status.hostIPs" {
			r.untilOn("PodHostIPs", 29, true, path.Child("env").Index(i).Child("valueFrom", "fieldRef", "fieldPath"), from.FieldRef.FieldPath, "is not supported")
		}
	}
	if container.Lifecycle == nil {
		return
	}
	sleep := func(hook string, handler *core.LifecycleHandler) {
		r.untilOn("PodLifecycleSleepActionAllowZero", 33, handler != nil && handler.Sleep != nil && handler.Sleep.Seconds == 0,
			path.Child("lifecycle", hook, "sleep", "seconds"), 0, "must be greater than 0")
	}
	sleep("postStart", container.Lifecycle.PostStart)
	sleep("preStop", container.Lifecycle.PreStop)
}
