package compat

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/read/tree"
)

// ValidatePodSecurityPolicy makes the main checks of a kind whose code left Kubernetes with 1.24.
// It leaves out those of profile annotations, sysctls and runtime classes.
func ValidatePodSecurityPolicy(request api.Request) field.ErrorList {
	errs := ValidateMetadata(request, validation.NameIsDNSSubdomain)

	spec, path := request.Object.Get("spec"), field.NewPath("spec")
	groupRules := []string{"MayRunAs", "MustRunAs", "RunAsAny"}
	errs = append(errs, policyRule(spec, "seLinux", "MustRunAs", "RunAsAny")...)
	errs = append(errs, policyRule(spec, "runAsUser", "MustRunAs", "MustRunAsNonRoot", "RunAsAny")...)
	errs = append(errs, policyRule(spec, "fsGroup", groupRules...)...)
	errs = append(errs, policyRule(spec, "supplementalGroups", groupRules...)...)
	if group := spec.Get("runAsGroup"); group.IsSet() {
		errs = append(errs, policyRule(spec, "runAsGroup", groupRules...)...)
		if rule, ranged := group.Get("rule").Str(), len(group.Get("ranges").Items()) > 0; slices.Contains(groupRules, rule) && ranged == (rule == "RunAsAny") {
			errs = append(errs, field.Invalid(path.Child("runAsGroup", "ranges"), nil, "must be empty for RunAsAny, and only then"))
		}
	}
	volumeTypes := policyVolumeTypes(request)
	for i, volume := range spec.Get("volumes").Items() {
		if !slices.Contains(volumeTypes, volume.Text) {
			errs = append(errs, field.NotSupported(path.Child("volumes").Index(i), volume.Text, volumeTypes))
		}
	}
	for i, host := range spec.Get("allowedHostPaths").Items() {
		if prefix := host.Get("pathPrefix").Str(); prefix == "" || slices.Contains(strings.Split(prefix, "/"), "..") {
			errs = append(errs, field.Invalid(path.Child("allowedHostPaths").Index(i).Child("pathPrefix"), nil, "must be a path without '..'"))
		}
	}
	if allow := spec.Get("allowPrivilegeEscalation"); spec.Get("defaultAllowPrivilegeEscalation").Bool() && allow.Kind() == tree.Bool && !allow.Bool() {
		errs = append(errs, field.Invalid(path.Child("defaultAllowPrivilegeEscalation"), true, "needs allowPrivilegeEscalation"))
	}
	return append(errs, policyCapabilities(spec)...)
}

func policyRule(spec *tree.Node, key string, rules ...string) field.ErrorList {
	var errs field.ErrorList
	path := field.NewPath("spec", key)
	if rule := spec.Get(key, "rule").Str(); !slices.Contains(rules, rule) {
		errs = append(errs, field.NotSupported(path.Child("rule"), rule, rules))
	}
	for i, span := range spec.Get(key, "ranges").Items() {
		if low := span.Get("min").Int(); low < 0 || low > span.Get("max").Int() {
			errs = append(errs, field.Invalid(path.Child("ranges").Index(i), nil, "must have a min from 0 to its max"))
		}
	}
	return errs
}

// policyVolumeTypes are the sources of a volume, which a policy spells almost as a pod does.
func policyVolumeTypes(request api.Request) []string {
	types := []string{"*"}
	for _, source := range request.Release.Fields("core.v1.Volume") {
		switch source.Name {
		case "name":
		case "cephfs":
			types = append(types, "cephFS")
		default:
			types = append(types, source.Name)
		}
	}
	return types
}

func policyCapabilities(spec *tree.Node) field.ErrorList {
	dropped := map[string]bool{}
	for _, capability := range spec.Get("requiredDropCapabilities").Items() {
		dropped[capability.Text] = true
	}
	var errs field.ErrorList
	for _, key := range []string{"allowedCapabilities", "defaultAddCapabilities"} {
		for i, capability := range spec.Get(key).Items() {
			if dropped[capability.Text] || key == "allowedCapabilities" && capability.Text == "*" && len(dropped) > 0 {
				errs = append(errs, field.Invalid(field.NewPath("spec", key).Index(i), capability.Text, "cannot be allowed while requiredDropCapabilities drops it"))
			}
		}
	}
	return errs
}
