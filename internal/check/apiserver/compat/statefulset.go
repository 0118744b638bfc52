package compat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/apps"

	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/kube/release"
)

// statefulSetErrors allows for how little of a StatefulSet older releases look at.
func statefulSetErrors(m release.Minor, set *apps.StatefulSet, errs []cause.Error) []cause.Error {
	unshiftVolumes(set, errs)
	for i, err := range errs {
		alwaysChecked := err.Field == "spec.template.spec.restartPolicy" || err.Field == "spec.template.spec.activeDeadlineSeconds" && err.Type == field.ErrorTypeForbidden
		inPod := strings.HasPrefix(err.Field, "spec.template.spec") && !alwaysChecked
		errs[i].Tolerated = m < 34 && err.Cause != cause.Immutable && (inPod || strings.HasPrefix(err.Field, "spec.volumeClaimTemplates"))
	}
	return slices.DeleteFunc(errs, func(err cause.Error) bool {
		return m < 27 && err.Field == "metadata.name" && len(validation.IsDNS1123Subdomain(set.Name)) == 0
	})
}

// unshiftVolumes corrects each error's volume index. The server validates a list that has a volume
// for each claim template first, in any order, and then those of the pod that no template replaces.
func unshiftVolumes(set *apps.StatefulSet, errs []cause.Error) {
	if len(errs) == 0 {
		return
	}
	claims := map[string]int{}
	for i, claim := range slices.Backward(set.Spec.VolumeClaimTemplates) {
		claims[claim.Name] = i
	}
	var kept []int
	for i, volume := range set.Spec.Template.Spec.Volumes {
		if _, replaced := claims[volume.Name]; !replaced {
			kept = append(kept, i)
		}
	}
	const volumes = "spec.template.spec.volumes["
	for _, err := range errs {
		rest, found := strings.CutPrefix(err.Field, volumes)
		if !found {
			continue
		}
		digits, rest, _ := strings.Cut(rest, "]")
		position, _ := strconv.Atoi(digits)
		if position -= len(claims); position < 0 {
			name, _ := err.Value()
			err.Field = fmt.Sprintf("spec.volumeClaimTemplates[%d].metadata.name", claims[name])
		} else if position < len(kept) {
			err.Field = volumes + strconv.Itoa(kept[position]) + "]" + rest
		}
	}
}
