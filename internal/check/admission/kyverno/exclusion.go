package kyverno

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/check/admission/plugin"
)

// exclusion exempts a Pod's own fields from a control, or else the containers that have certain images.
type exclusion struct {
	ControlName string   `json:"controlName"`
	Images      []string `json:"images"`
	// Field narrows that to a path such as spec.containers[*].securityContext.capabilities.add, with some Values.
	Field  string   `json:"restrictedField"`
	Values []string `json:"values"`
}

// demanded holds the fields that a Pod cannot make compliant by leaving them out.
var demanded = map[string]any{
	"allowPrivilegeEscalation": false, "runAsNonRoot": true, "type": "RuntimeDefault", "drop": []any{"ALL"},
}

// removeFrom makes compliant what the exclusion covers, so that only other violations are left.
func (x exclusion) removeFrom(pod plugin.Content) {
	spec, _ := pod["spec"].(plugin.Content)
	switch {
	case strings.HasPrefix(x.Field, "metadata."):
		pod["metadata"] = nil
	case x.Field != "":
		x.clear(pod, strings.Split(x.Field, "."))
	case len(x.Images) > 0:
		for _, key := range []string{"containers", "initContainers", "ephemeralContainers"} {
			if containers, isList := spec[key].([]any); isList {
				spec[key] = slices.DeleteFunc(containers, x.covers)
			}
		}
	default:
		pod["metadata"] = nil
		for _, key := range []string{"hostNetwork", "hostPID", "hostIPC", "volumes"} {
			delete(spec, key)
		}
		context, _ := spec["securityContext"].(plugin.Content)
		for key := range context {
			context[key] = demanded[key]
		}
		if _, isSet := context["seccompProfile"]; isSet {
			context["seccompProfile"] = plugin.Content{"type": demanded["type"]}
		}
	}
}

// covers reports whether an item of a list is no container, or one with an excluded image.
func (x exclusion) covers(item any) bool {
	fields, _ := item.(plugin.Content)
	image, isContainer := fields["image"].(string)
	return !isContainer || pattern.AnyWildcard(x.Images, image)
}

// clear follows the rest of Field from a map.
func (x exclusion) clear(fields plugin.Content, steps []string) {
	if fields == nil {
		return
	}
	key, isList := strings.CutSuffix(steps[0], "[*]")
	items, _ := fields[key].([]any)
	switch {
	case len(steps) == 1:
		x.clearValue(fields, key)
	case isList:
		for _, item := range items {
			if entry, _ := item.(plugin.Content); x.covers(item) {
				x.clear(entry, steps[1:])
			}
		}
	default:
		if fields[key] == nil {
			fields[key] = plugin.Content{}
		}
		child, _ := fields[key].(plugin.Content)
		x.clear(child, steps[1:])
	}
}

func (x exclusion) clearValue(fields plugin.Content, key string) {
	isAllowed := func(value any) bool {
		text, isScalar := pattern.Text(variable.FromContent(value))
		return !isScalar || len(x.Values) == 0 || pattern.AnyWildcard(x.Values, text)
	}
	if items, isList := fields[key].([]any); isList && demanded[key] == nil {
		fields[key] = slices.DeleteFunc(items, isAllowed)
	} else if isAllowed(fields[key]) {
		fields[key] = demanded[key]
	}
}
